"""The scripts in examples/ run, and give the answers that the manual quotes."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def output_of_script(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_verdicts_on_changing_fitness(cli, tmp_path, output_of_script):
    study = (EXAMPLES / "changing.toml").read_text()
    shorter = study.replace("replicates = 40", "replicates = 8").replace("30_000", "10_000")
    (tmp_path / "changing.toml").write_text(shorter)
    assert cli("sweep changing.toml --out changing --format csv").returncode == 0
    printed = output_of_script("changing_verdicts.py", "changing").splitlines()
    rows = [line.strip("| ").split(" | ") for line in printed if line.startswith("| ")]
    last_cells = {row[0]: row[-1] for row in rows}
    assert len(last_cells) == 30
    assert last_cells["Worst cannot track a change, where oldest does"] == "Holds"
    assert last_cells["Conservative beats other elitism, with re-evaluation"] == "Fails"
