"""Every example in the README and docs runs and prints what is shown. The reference is complete."""

import io
import os
import re
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest
import ssga_fast as sg

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
#: A comment before a block says who else runs it, or why nobody can.
#: A block of text straight after it is its output, unless a comment comes between them.
BLOCK = re.compile(
    r"(<!--[^\n]*-->\n)?```(python|sh|toml)\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL
)
#: Goes before each block of commands. Bash reads the block as it would a reader's typing, but
#: hands the words of each `ssga-fast` to the test, since a new Python for each would take a second.
#: A pattern that matches no file is an error, as it is in zsh.
SHELL_PRELUDE = r"""
set -euo pipefail
shopt -s failglob
exec 3>&1 4<&0 >&2 </dev/null
ssga-fast() { printf '%s\0' "$@" >&3; echo >&3; read -r <&4; }
"""


def run_in_shell(commands, cli, shorten=True):
    """Returns what the commands printed. `shorten` gives the long studies few replicates."""
    printed = ""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with subprocess.Popen(
        [shutil.which("bash") or pytest.skip("there is no bash"), "-c", SHELL_PRELUDE + commands],
        env=os.environ | {"PATH": path},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as shell:
        for line in shell.stdout:
            words = line.decode().split("\0")[:-1]
            few = "--replicates 3" if shorten and words[0] in ("compare", "reproduce") else ""
            ended = cli(words, few)
            assert ended.returncode == 0, ended.stderr
            printed += ended.stdout
            shell.stdin.write(b"\n")
            shell.stdin.flush()
    assert shell.returncode == 0, f"the shell refused:\n{commands}"
    return printed


def lines_not_printed(shown, printed):
    """A page may leave lines out, but those that it shows must have been printed, in order."""
    remaining = (line.split() for line in printed.splitlines())
    return [line for line in shown.splitlines() if line and line.split() not in remaining]


def examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [example for excuse, *example in blocks if not excuse]


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.stem)
def test_the_examples_run(page, cli, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    sys.path.insert(0, str(tmp_path))
    names = {}
    for language, code, shown in examples(page):
        printed = ""
        if file := re.match(r"# (\w+\.(py|toml))\n", code):
            (tmp_path / file[1]).write_text(code)
        elif language == "python":
            with redirect_stdout(io.StringIO()) as output:
                exec(compile(code, str(page), "exec"), names)
            printed = output.getvalue()
        else:
            printed = run_in_shell(code, cli, shorten=not shown)
        assert lines_not_printed(shown, printed) == [], printed


def test_output_that_was_not_printed_is_noticed():
    assert lines_not_printed("a  1\nc 3\n", "a 1\nb 2\nc 3\n") == []
    assert lines_not_printed("a 1\nc 4\n", "a 1\nb 2\nc 3\n") == ["c 4"]
    assert lines_not_printed("c 3\na 1\n", "a 1\nb 2\nc 3\n") == ["a 1"]


@pytest.mark.parametrize("problem", ["changing:problem=(onemax:n=8),every=9", "onemax:n=2*4"])
def test_a_command_that_lacks_its_quotes_is_noticed(problem, cli):
    with pytest.raises(AssertionError, match="the shell refused"):
        run_in_shell(f"ssga-fast compare --problem {problem}", cli)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_the_site_and_the_overview_list_every_page():
    navigation = (ROOT / "mkdocs.yml").read_text(encoding="utf-8")
    index, api = (ROOT / "docs/index.md", ROOT / "docs/reference/api.md")
    links = index.read_text(encoding="utf-8")
    links += api.read_text(encoding="utf-8").replace("](", "](reference/")
    pages = [page.relative_to(ROOT / "docs").as_posix() for page in PAGES[1:] if page != index]
    assert [page for page in pages if f" {page}\n" not in navigation] == []
    assert [page for page in pages if f"({page})" not in links] == []


def test_the_reference_has_everything_public():
    overview = (ROOT / "docs/reference/api.md").read_text(encoding="utf-8")
    assert [name for name in sg.__all__ if f"`{name}`" not in overview] == []
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    documented = [name for name in sg.__all__ if callable(getattr(sg, name))]
    assert [name for name in documented if f"::: ssga_fast.{name}\n" not in manual] == []
