"""What a command says when it does not succeed, and its exit status."""

import re
import sys
import traceback

import typer

from ssga_fast.documents.text import plain_lines
from ssga_fast.execution.errors import users_traceback
from ssga_fast.problems.files import FORMATS
from ssga_fast.user_code import raised_by_user

USER_CODE_FAILED, MISTAKE, INTERRUPTED = 1, 2, 130
_MISTAKES = (ValueError, TypeError, OSError, MemoryError, RuntimeError)
#: Python arguments that messages suggest, and the options that stand for them.
_OPTIONS = {
    f'(?:format=)?"({"|".join(FORMATS)})"': r"--problem-format \1",
    r"\b(noisy|minimize|vectorized)=True( to Function)?": r"--\1",
    r"\b(improvements|diversity|vouch|asynchronous|retry)=True": r"--\1",
    r"(?<![\w:,(])(batch|workers)=(\d+)": r"--\1 \2",
    r'\bon_error="(\w+)"': r"--on-error \1",
    r'\b(over|by|target|kind|x|test)="([\w-]+)"': r"--\1 \2",
    r"Takeover\(algorithm=\.\.\.\)": "--algorithm",
    r"\binstance=(\d+) to ": r"--problem-instance \1 to ",
    r'\bmeasures=\["(\w+)"\]': r"--measure \1",
    r"\b(target|optimum|batch|workers|timeout)=(?![\w'\"(-])": r"--\1",
}


def with_options(message: str) -> str:
    """The message, suggesting what can be typed on the command line."""
    # A study file has the Python names.
    if sys.argv[1:2] != ["sweep"]:
        for argument, option in _OPTIONS.items():
            message = re.sub(argument, option, message)
    return message


def line(kind: str, message: str) -> str:
    """A message as one line, which cannot rewrite the terminal."""
    return f"ssga-fast: {kind}: {plain_lines(' '.join(with_options(message).split()))}"


def explain(error: BaseException) -> int:
    """Says why the command ended, and returns its status. A bug of ours is raised again."""
    if theirs := _users_error(error):
        print("ssga-fast: your function failed:", plain_lines(theirs), sep="\n", file=sys.stderr)
        return USER_CODE_FAILED
    if isinstance(error, typer.Exit):
        return error.exit_code
    if isinstance(error, KeyboardInterrupt):
        return INTERRUPTED
    # The parser's errors know how to name the option.
    if parser_message := getattr(error, "format_message", None):
        print(line("error", parser_message()), file=sys.stderr)
    elif isinstance(error, _MISTAKES):
        print(line("error", _describe(error)), file=sys.stderr)
    else:
        raise error
    return MISTAKE


def _users_error(error: BaseException) -> str | None:
    """What the user's own code raised, with their part of the traceback if there is one."""
    if theirs := users_traceback(error):
        return theirs
    # Compiled code leaves no frames.
    chain = [error.__cause__, error] if raised_by_user(error) else []
    texts = (text for each in chain if each for text in traceback.format_exception_only(each))
    return "".join(texts).strip()


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return "; ".join([str(error) or type(error).__name__, *getattr(error, "__notes__", [])])
