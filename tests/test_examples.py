"""The example that gives the verdicts on changing fitness."""

import runpy
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
PAGE = EXAMPLES.parent / "docs/topics/changing-and-noisy.md"


def first_cells(text):
    return {line.split(" | ")[0] for line in text.splitlines() if line.startswith("| ")}


def test_the_script_gives_the_tables_of_the_page(cli, tmp_path, capsys):
    study = (EXAMPLES / "changing.toml").read_text()
    shorter = study.replace("replicates = 40", "replicates = 8").replace("30_000", "10_000")
    (tmp_path / "changing.toml").write_text(shorter)
    assert cli("sweep changing.toml --out changing --format csv").returncode == 0
    sys.argv[1:] = ["changing"]
    runpy.run_path(str(EXAMPLES / "changing_verdicts.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert len(first_cells(printed)) == 30
    assert first_cells(printed) <= first_cells(PAGE.read_text(encoding="utf-8"))
    (tracking,) = (line for line in printed.splitlines() if "Worst cannot track" in line)
    assert "| 0 | Holds" in tracking
