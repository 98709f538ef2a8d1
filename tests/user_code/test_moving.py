"""A noisy store resumes under another Python, in another folder, and after an edit of its layout.

`project/out` was written by `python noisy_study.py 2` under Python 3.11. CI runs this on the
newest Python too.
"""

import runpy
import shutil
from pathlib import Path

import pytest
import ssga_fast as sg

PROJECT = Path(__file__).with_name("project")
#: Of one replicate: its budget, and the further scores of its best genome.
CALLS = 15 + 32


@pytest.fixture
def script(tmp_path):
    return shutil.copytree(PROJECT, tmp_path / "elsewhere" / "renamed") / "noisy_study.py"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def resume(script, monkeypatch):
    monkeypatch.setattr("sys.argv", [str(script), "3"])
    return runpy.run_path(str(script), run_name="__main__")


def test_it_resumes_without_repeating_work(script, monkeypatch):
    edit(script, "import enum\n", "# A comment, which moves every line.\nimport enum\n")
    edit(script, "max(0, bits @", "max(\n        0,\n        bits @")
    names = resume(script, monkeypatch)
    assert names["CALLS"] == 16 + CALLS
    assert names["results"].runs[:2].equals(sg.load(PROJECT / "out").runs)


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("noisy_study.py", "capacity=30", "capacity=31", "Settings.limits"),
        ("noisy_study.py", "excess = 0", "excess = 1", "its code"),
        ("noisy_study.py", '"b", "c"', '"b", "d"', "Settings.skipped"),
        ("data/weights.txt", "6 8", "6 9", "the content of data"),
    ],
)
def test_an_edit_that_no_probe_would_notice_is_refused(script, monkeypatch, file, old, new, named):
    edit(script.parent / file, old, new)
    with pytest.raises(ValueError, match=f"the change is in .*{named}.*vouch=True"):
        resume(script, monkeypatch)


def test_vouching_once_is_enough(script, monkeypatch):
    edit(script, "capacity=30", "capacity=31")
    edit(script, "**options", "**options, vouch=True")
    assert resume(script, monkeypatch)["CALLS"] == CALLS
    edit(script, ", vouch=True", "")
    assert resume(script, monkeypatch)["CALLS"] == 16
