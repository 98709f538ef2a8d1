from ssga_fast.documents.numbers import fitness  # noqa: F401
