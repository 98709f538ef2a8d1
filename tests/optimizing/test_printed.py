"""What people are shown of a search, a race and a sizing."""

import pytest
import ssga_fast as sg


def test_a_notebook_shows_the_best_parameters_as_text():
    space = sg.Space(tag=sg.Choice(["<b>", "<i>"]))
    found = sg.optimize(sg.Function(lambda tag: float(tag == "<b>"), space), calls=2, seed=1)
    assert "tag = &#x27;&lt;b&gt;&#x27;" in found._repr_html_()


def test_a_search_that_was_told_nothing_reports_no_failure():
    assert str(sg.Search(n=8).result).endswith("No genome has a fitness yet.")


def test_a_race_names_its_winner_as_its_table_does():
    entrants = sg.grid(sg.SteadyState, selection=[1, 2])
    raced = sg.race(entrants, sg.OneMax(40), evaluations=1000, replicates=8, seed=1)
    assert "First in the final: tournament:size=2, which is steady-state<" in raced._repr_html_()


def test_a_sizing_says_which_sizes_are_in_doubt():
    sized = sg.smallest_population(
        "steady-state", sg.OneMax(8), evaluations=300, replicates=5, seed=1
    )
    # Five runs cannot show that 98% succeed.
    assert f"{sized.population}" in sized._repr_html_().partition("could pass or fail:")[2]


def test_loading_a_journal_says_how_to_see_it(tmp_path):
    sg.optimize(sg.OneMax(8), calls=3, out=tmp_path)
    with pytest.raises(FileNotFoundError, match="optimize with a limit of 0 calls"):
        sg.load(tmp_path)
    assert sg.optimize(sg.OneMax(8), calls=0, out=tmp_path).calls == 3


def test_a_mistake_in_a_space_names_its_parameter():
    with pytest.raises(TypeError, match="depth: parameter must be Integer"):
        sg.Space(depth=(1, 20))
