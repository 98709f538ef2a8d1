"""The page's account of searches: what was found, then one figure for each question."""

import math
from dataclasses import replace
from functools import partial

from ssga_fast import limits
from ssga_fast.analysis import notes
from ssga_fast.analysis.across_problems import AcrossProblems
from ssga_fast.analysis.contests import Contest
from ssga_fast.analysis.dataset import Dataset
from ssga_fast.analysis.metrics import has_merit, title
from ssga_fast.analysis.standings import Standings
from ssga_fast.documents.numbers import number
from ssga_fast.documents.text import few
from ssga_fast.labels import plural
from ssga_fast.plots import ranks, search, sweeps
from ssga_fast.plots.canvas import Title
from ssga_fast.plots.lines import FEW_NAMED
from ssga_fast.plots.options import Options
from ssga_fast.reports import figures
from ssga_fast.reports.page import Page
from ssga_fast.results.ranking import Ranking
from ssga_fast.results.ranks import grid_of

#: A figure has panels for this many problems, and one of boxes or cells for fewer.
MOST_PANELS, MOST_DETAILED_PANELS = 12, 4
#: The figure of ranks by problem has this many rows.
MOST_RANKED_PROBLEMS = 60
#: Lines are all named up to this many, and past it only the best few.
MOST_NAMED = 16
#: What was found shows this many rows before the reader asks for more.
_FIRST_ROWS = 10
#: The rankings of more problems than this are folded away.
_MOST_UNFOLDED = 3
#: The inches across a figure of ranks, whose names need the room.
_RANKS_WIDTH = 10
_BANDS = "The mean, with 95% bands."
#: The question that each built-in measure's curve answers.
_QUESTIONS = {
    "diversity": "How is diversity lost?",
    "distinct": "How many different genomes are there?",
    "fixed": "How soon do loci become fixed?",
    "fitness_sd": "How much does fitness vary within the population?",
}


def write(page: Page, dataset: Dataset, metric: str | None, over: str | None) -> None:
    sections = _Sections(page, dataset, metric, over)
    sections.findings()
    sections.scaling()
    sections.ranks_by_problem()
    sections.parameters()
    sections.progress()
    sections.spread()
    sections.measures()
    sections.targets()
    sections.rankings()


class _Sections:
    """Each public method adds one section to the page, if the study can answer its question."""

    def __init__(self, page: Page, dataset: Dataset, metric: str | None, over: str | None) -> None:
        self._page, self._dataset = page, dataset
        self._ranking = Ranking(dataset, metric, over)
        self._comparison = self._ranking.comparison
        self._contests = list(self._comparison.standings)
        self._points = list(map(search.point_of, search.samples_of(self._contests)))
        known = metric is not None and all(contest.has(metric) for contest in self._contests)
        self._metric = metric if known else None
        self._brighter = f"Brighter is {'better' if has_merit(self._metric or '') else 'more'}."
        count = len(self._comparison.algorithms)
        self._across = None
        if len(self._comparison.complete) >= 2 and 0 < math.comb(count, 2) <= limits.PAIRS:
            self._across = AcrossProblems(self._contests, metric)
        #: What every figure starts from. Where some must stay unnamed, the best get the colours.
        self._options = Options(among=dataset.among)
        if count > MOST_NAMED:
            ranked, forms = self._best_first(), {form.label: form for form in dataset.among}
            self._options = Options(top=ranked[:FEW_NAMED], among=[forms[key] for key in ranked])

    def _best_first(self) -> list[str]:
        if self._across:
            return list(self._across.table.algorithm)
        contest, standings = next(iter(self._comparison.standings.items()))
        algorithms = list(contest.samples)
        return [algorithms[at] for at in standings.order]

    def findings(self) -> None:
        page, across = self._page, self._across
        standings = list(self._comparison.standings.items())
        page.heading("What was found")
        # A test over a few problems may find nothing, however clear the lead on each of them.
        if across is None or len(across.groups) == 1:
            page.bullets(*(_finding(*each) for each in standings[:_FIRST_ROWS]))
        if across is None:
            if len(standings) == 1:
                page.table(self._ranking.grids[0], first=_FIRST_ROWS, rest_in="summary.csv")
                page.text(" ".join(self._ranking.notes))
            return
        page.text(f"{_finding_across(across)} {notes.verdict(across)}")
        diagram = partial(ranks.diagrams, parts=[across], top=ranks.FEW_SHOWN)
        caption = "Mean ranks, the best on the left. Each bar is a group."
        self._add("ranks", search.Plot([Title("")], diagram), caption, _RANKS_WIDTH)
        page.table(grid_of(across), first=_FIRST_ROWS, rest_in="ranks.csv")
        page.csv("ranks", across.table)
        instances = sweeps.values_of("instance", self._points)
        if len(instances) > 1 and not any(contest.first.pooled for contest in self._contests):
            page.text("Each instance counts as a problem here. --over instance pools them.")

    def scaling(self) -> None:
        """Against the problem's size if that was swept, and else against the population's."""
        sizes = ("n", 2, "How does it scale?"), ("population", 3, "How large a population?")
        for x, fewest, question in sizes:
            caption = f"What is ranked, against {x}, with 95% intervals."
            options = replace(self._options, kind="scaling", metric=self._metric, x=x)
            if x == "n":
                options = replace(options, exponent=True)
            elif options.top:
                # These lines are not the algorithms, and so have a ranking of their own.
                options = replace(options, top=FEW_NAMED)
            is_swept = len(sweeps.values_of(x, self._points)) >= fewest
            if is_swept and self._answer(question, "scaling", options, caption):
                return

    def ranks_by_problem(self) -> None:
        if self._across is None:
            return
        draw = partial(
            ranks.by_problem,
            part=self._across,
            top=ranks.FEW_SHOWN,
            most_problems=MOST_RANKED_PROBLEMS,
        )
        self._page.heading("Where does each do well?")
        caption = "Each algorithm's rank on each problem. Brighter is nearer the first."
        self._add("ranks-by-problem", search.Plot([Title("")], draw), caption, _RANKS_WIDTH)

    def parameters(self) -> None:
        swept = sweeps.swept(self._points)
        # The two with the most values make the map, and it averages over the rest.
        longest = sorted(swept, key=lambda name: -len(sweeps.values_of(name, self._points)))
        if len(swept) < 2:
            return
        x, y = (name for name in swept if name in longest[:2])
        pairs = {(point.columns.get(x), point.columns.get(y)) for point in self._points}
        # Where one parameter fixes the other, the map would be a diagonal.
        if sum(None not in pair for pair in pairs) > len(
            sweeps.values_of(longest[0], self._points)
        ):
            options = Options("heatmap", self._metric, x=x, y=y, average=longest[2:])
            caption = f"What is ranked, by {x} and {y}. {self._brighter}"
            self._answer("Which parameters matter?", "heatmap", options, caption)

    def progress(self) -> None:
        kind = figures.progress_kind(self._contests, self._metric)
        if kind == "success":
            question, caption = "How soon are runs solved?", "The share solved by each budget."
        elif all(contest.first.problem.every for contest in self._contests):
            question = "How do runs recover from a change?"
            caption = "The mean of what off-line performance averages, with 95% bands."
        else:
            question, caption = "How does the search progress?", _BANDS
        if not any(contest.has("final_best") for contest in self._contests):
            return
        self._answer(question, kind, replace(self._options, kind=kind), caption)
        if any(point.algorithm.at("asynchronous") for point in self._points):
            question = "Which is ahead on the clock?"
            caption = f"The best fitness against simulated time. {_BANDS}"
            self._answer(question, "time", replace(self._options, x="time"), caption)

    def spread(self) -> None:
        metric = "evaluations" if self._metric == "success_rate" else self._metric
        boxes = replace(self._options, kind="distribution", metric=metric)
        self._answer("How much do runs vary?", "distribution", boxes, "What is ranked, by run.")

    def measures(self) -> None:
        for position, name in enumerate(search.measures_of(self._dataset.finished), 1):
            question = _QUESTIONS.get(name, f"How does {name} change?")
            # The name of a user's measure may not be one that a file can have.
            file = name if name in _QUESTIONS else f"measure-{position}"
            self._answer(question, file, replace(self._options, metric=name), _BANDS)

    def targets(self) -> None:
        if not search.have_improvements(self._dataset.finished):
            return
        costs, shares = (replace(self._options, kind=kind) for kind in ("fixed-target", "ecdf"))
        caption = "Every run counts, with all that it spent if it fell short."
        self._answer("What does each fitness cost?", "fixed-target", costs, caption)
        caption = "The share of evenly spaced targets that runs reached."
        self._answer("Which leads at each budget?", "ecdf", shares, caption)

    def rankings(self) -> None:
        page, count, grids = self._page, len(self._contests), self._ranking.grids
        page.csv("summary", self._ranking.table)
        if count == 1:
            return
        page.heading("The ranking on each problem")
        page.text(" ".join(self._ranking.notes))
        for (contest, standings), grid in zip(
            self._comparison.standings.items(), grids, strict=False
        ):
            if count <= _MOST_UNFOLDED:
                page.heading(contest.heading, level=3)
                page.table(grid, first=_FIRST_ROWS, rest_in="summary.csv")
            else:
                folded = f"{contest.heading}: {contest.labels[standings.order[0]]} ranks first"
                page.table(grid, folded=folded, rest_in="summary.csv")
        if count > len(grids):
            page.text(f"summary.csv has the other {count - len(grids):,} problems.")

    def _answer(self, question: str, name: str, options: Options, caption: str) -> bool:
        """Adds a question and its figure. Returns whether the study's shape allowed that."""
        detailed = options.kind in ("distribution", "heatmap", "fixed-target", "ecdf")
        most = MOST_DETAILED_PANELS if detailed else MOST_PANELS
        # Along n, many problems share a panel.
        families = sweeps.families(self._points, ["n"] if options.x == "n" else [])
        titles = {c: families[c.form] for c in self._contests}
        shown = panels = list(dict.fromkeys(titles.values()))
        if options.x == "n" and len(panels) == len(titles):
            return False
        if len(panels) > most:
            shown = [panels[at * (len(panels) - 1) // max(1, most - 1)] for at in range(most)]
        try:
            plot = search.plot_of([c for c in self._contests if titles[c] in shown], options)
        except sweeps.NoSuchSweep:
            return False
        if len(panels) > most:
            # What tells these problems from each other may not tell them from the rest.
            plot = plot._replace(titles=[Title(t.text_form or t.label) for t in plot.titles])
            plot = plot.noting(f"These are {most} of {len(panels):,} problems, at even steps.")
        self._page.heading(question)
        self._add(name, plot, caption)
        return True

    def _add(self, name: str, plot: search.Plot, caption: str, width: float | None = None) -> None:
        figure = figures.of_plot(plot.noting(*self._dataset.caveats), width=width)
        self._page.figure(name, figure, caption)


def _finding(contest: Contest, standings: Standings) -> str:
    """A sentence on one problem."""
    labels, first = contest.labels, standings.order[0]
    score = number(standings.samples[first].estimate(standings.metric).value)
    result = f"{title(standings.metric)} {score}"
    if len(labels) == 1:
        return f"On {contest.heading}, {labels[first]} has {result}."
    if not has_merit(standings.metric):
        return f"On {contest.heading}, {labels[first]} comes first, with {result}."
    rivals = [labels[at] for at in standings.order[1:] if standings.contenders[at]]
    if not standings.is_tested:
        rest = "The order is untested."
    elif rivals:
        rest = f"Not shown to be worse: {few(rivals)}."
    else:
        rest = "Every other is shown to be worse."
    return f"On {contest.heading}, {labels[first]} ranks first, with {result}. {rest}"


def _finding_across(across: AcrossProblems) -> str:
    table = across.table
    best = table.label[table.mean_rank == table.mean_rank.iloc[0]].tolist()
    rivals = across.groups[0][len(best) :] if len(across.groups) > 1 else []
    among = plural(len(table), "algorithm")
    text = f"Of {among}, the best mean rank is {table.mean_rank.iloc[0]:.2f}, for {few(best)}."
    return text + (f" Not told apart from that: {few(rivals)}." if rivals else "")
