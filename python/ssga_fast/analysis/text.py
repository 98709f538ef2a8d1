from ssga_fast.documents.text import plain, plain_lines, printable, warn  # noqa: F401
