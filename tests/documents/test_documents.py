"""One document, in each of its formats."""

import pytest
from ssga_fast.documents import MOST_ROWS, Cell, Document, Grid

FORMATS = ["to_text", "to_html", "to_markdown", "to_latex"]
GRID = Grid({"name": ["first", "second"], "score": [Cell("1.5", "[1, 2]", bold=True), 7]}, "Scores")


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_holds_every_part_once(form):
    document = Document("Headline", ["Paragraph", GRID], ["Note", "Warning"], ["Warning"])
    text = getattr(document, form)()
    parts = "Headline", "Paragraph", "Scores", "second", "[1, 2]", "Note", "Warning"
    assert [text.count(part) for part in parts] == [1] * len(parts)


def test_text_aligns_words_left_and_numbers_right():
    assert Document(body=[GRID]).to_text().splitlines()[1:4] == [
        "name          score",
        "first   *1.5 [1, 2]",
        "second            7",
    ]


@pytest.mark.parametrize("form", FORMATS)
def test_only_a_screen_cuts_a_long_table_short(form):
    text = getattr(Document(body=[Grid({"row": range(1000, 1003 + MOST_ROWS)})]), form)()
    is_cut = form in ("to_text", "to_html")
    assert ("... and 3 more rows" in text, f"{1000 + MOST_ROWS}" in text) == (is_cut, not is_cut)


def test_no_text_escapes_a_comment_or_a_cell_of_latex():
    name = "a\n\\input{x} & 5%"
    document = Document(name, [name, Grid({name: [name, "-1"]}, name)], [name], [name + "!"])
    printed = [line for line in document.to_latex().splitlines() if not line.startswith("%")]
    assert "\\input" not in "".join(printed) + document.to_latex("Caption.")
    assert r"-1 \\" in printed
