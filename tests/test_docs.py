"""Every example in the README and docs runs, and the reference is complete."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import ssga_fast as sg

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
#: A comment before a block says who else runs it, or why nobody can.
BLOCK = re.compile(r"(<!--[^\n]*-->\n)?```(python|sh|toml)\n(.*?)```", re.DOTALL)
#: Goes before each block of commands. Bash reads the block as it would a reader's typing, but
#: hands the words of each `ssga-fast` to the test, since a new Python for each would take a second.
#: A pattern that matches no file is an error, as it is in zsh.
SHELL_PRELUDE = r"""
set -euo pipefail
shopt -s failglob
exec 3>&1 4<&0 >&2 </dev/null
ssga-fast() { printf '%s\0' "$@" >&3; echo >&3; read -r <&4; }
"""


def run_in_shell(commands, cli):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with subprocess.Popen(
        [shutil.which("bash") or pytest.skip("there is no bash"), "-c", SHELL_PRELUDE + commands],
        env=os.environ | {"PATH": path},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as shell:
        for line in shell.stdout:
            words = line.decode().split("\0")[:-1]
            few = "--replicates 3" if words[0] in ("compare", "reproduce") else ""
            ended = cli(words, few)
            assert ended.returncode == 0, ended.stderr
            shell.stdin.write(b"\n")
            shell.stdin.flush()
    assert shell.returncode == 0, f"the shell refused:\n{commands}"


def examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, code) for excuse, language, code in blocks if not excuse]


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.stem)
def test_the_examples_run(page, cli, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    sys.path.insert(0, str(tmp_path))
    names = {}
    for language, code in examples(page):
        if file := re.match(r"# (\w+\.(py|toml))\n", code):
            (tmp_path / file[1]).write_text(code)
        elif language == "python":
            exec(compile(code, str(page), "exec"), names)
        else:
            run_in_shell(code, cli)


@pytest.mark.parametrize("problem", ["changing:problem=(onemax:n=8),every=9", "onemax:n=2*4"])
def test_a_command_that_lacks_its_quotes_is_noticed(problem, cli):
    with pytest.raises(AssertionError, match="the shell refused"):
        run_in_shell(f"ssga-fast compare --problem {problem}", cli)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs/reference/api.md").read_text(encoding="utf-8")
    classes = sg.Results, sg.TakeoverModel, sg.TakeoverResults
    names = [*sg.__all__, *(name for cls in classes for name in dir(cls))]
    assert [n for n in names if not n.startswith("_") and f"`{n}" not in reference] == []
