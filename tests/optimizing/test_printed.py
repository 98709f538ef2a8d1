"""What people are shown of a search."""

import pytest
import ssga_fast as sg


def test_a_notebook_shows_the_best_parameters_as_text():
    space = sg.Space(tag=sg.Choice(["<b>", "<i>"]))
    found = sg.optimize(sg.Function(lambda tag: float(tag == "<b>"), space), calls=2, seed=1)
    assert "tag = &#x27;&lt;b&gt;&#x27;" in found._repr_html_()


def test_a_search_that_was_told_nothing_reports_no_failure():
    assert str(sg.Search(n=8).result).endswith("No genome has a fitness yet.")


def test_loading_a_journal_says_how_to_see_it(tmp_path):
    sg.optimize(sg.OneMax(8), calls=3, out=tmp_path)
    with pytest.raises(FileNotFoundError, match="optimize with a limit of 0 calls"):
        sg.load(tmp_path)
    assert sg.optimize(sg.OneMax(8), calls=0, out=tmp_path).calls == 3
