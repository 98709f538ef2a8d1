"""Every example in the README and docs runs, and the reference is complete."""

import re
import shutil
import sys
from pathlib import Path

import pytest
import ssga_fast as sg

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
#: A comment before a block says who else runs it, or why nobody can.
BLOCK = re.compile(r"(<!--[^\n]*-->\n)?```(python|sh|toml)\n(.*?)```", re.DOTALL)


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
            for line in code.splitlines():
                program, command, *options = line.split()
                few = ["--replicates 3"] if command in ("compare", "reproduce") else []
                ended = cli(command, *options, *few)
                assert (program, ended.returncode) == ("ssga-fast", 0), ended.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs/reference/api.md").read_text(encoding="utf-8")
    classes = sg.Results, sg.TakeoverModel, sg.TakeoverResults
    names = [*sg.__all__, *(name for cls in classes for name in dir(cls))]
    assert [n for n in names if not n.startswith("_") and f"`{n}" not in reference] == []
