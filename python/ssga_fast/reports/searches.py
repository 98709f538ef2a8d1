"""The page's account of searches: what was found, then one figure for each question."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ssga_fast import limits
from ssga_fast.analysis import display
from ssga_fast.analysis.across import AcrossProblems
from ssga_fast.analysis.contests import Contest, algorithms_of, few
from ssga_fast.analysis.criteria import title
from ssga_fast.analysis.ranking import Ranking
from ssga_fast.analysis.standings import Standings
from ssga_fast.labels import plural
from ssga_fast.plots import ranks, search, sweeps
from ssga_fast.plots.canvas import Canvas
from ssga_fast.plots.entrants import FEW_NAMED
from ssga_fast.plots.options import Options
from ssga_fast.reports import figures
from ssga_fast.reports.page import Page
from ssga_fast.results import Results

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


def write(page: Page, results: Results, metric: str | None, over: str | None) -> None:
    account = _Account(page, results, Ranking(results._finished, metric, over), metric)
    account.findings()
    account.scaling()
    account.ranks_by_problem()
    account.parameters()
    account.progress()
    account.details()
    account.rankings()


class _Account:
    """The sections, in the order in which `write` calls them."""

    def __init__(self, page: Page, results: Results, ranking: Ranking, metric: str | None) -> None:
        self._page, self._ranking, self._caveats = page, ranking, results._caveats
        self._contests = list(ranking.standings)
        self._recorded = search.recorded(results._finished)
        self._configurations = search.flattened(self._contests)[1]
        known = metric is not None and all(contest.has(metric) for contest in self._contests)
        self._metric = metric if known else None
        self._algorithms = list(algorithms_of(self._contests))
        self._across = self._compare_across(metric)
        #: Those that every figure shows. Where some must stay unnamed, the best get the colours.
        self._options = Options(among=results._among)
        if len(self._algorithms) > MOST_NAMED:
            ranked = self._best_first()
            self._options = Options(top=ranked[:FEW_NAMED], among=ranked)

    def _compare_across(self, metric: str | None) -> AcrossProblems | None:
        count = len(self._algorithms)
        shared = sum(len(contest.samples) == count for contest in self._contests)
        if shared < 2 or not 0 < count * (count - 1) // 2 <= limits.PAIRS:
            return None
        return AcrossProblems(self._contests, metric, None)

    def _best_first(self) -> list[str]:
        if self._across:
            return list(self._across.table.algorithm)
        contest, standings = next(iter(self._ranking.standings.items()))
        algorithms = list(contest.samples)
        return [algorithms[at] for at in standings.order]

    def findings(self) -> None:
        self._page.heading("What was found")
        across, standings = self._across, list(self._ranking.standings.items())
        # A test over too few problems finds nothing, however clear the lead on each of them.
        if across is None or not across.has_enough_problems:
            self._page.bullets(*(_finding(*each) for each in standings[:_FIRST_ROWS]))
        if across is None:
            if len(standings) == 1:
                (table,) = self._ranking.shown.values()
                self._page.table(table, first=_FIRST_ROWS, rest_in="summary.csv")
                self._page.text(" ".join(self._ranking.notes))
            return
        self._page.text(f"{_finding_across(across)} {across.verdict}")
        diagram = partial(ranks.diagrams, parts=[across], top=_ranks_shown(across))
        caption = (
            "Mean ranks, the best on the left. A bar joins those that Wilcoxon's test over the "
            "problems does not tell apart, Holm-corrected over all pairs."
        )
        self._add("ranks", search.Plot([""], diagram), caption, [], width=10)
        self._page.table(across.shown, first=_FIRST_ROWS, rest_in="ranks.csv")
        self._page.csv("ranks", across.table)
        instances = sweeps.values_of("instance", self._configurations)
        if len(instances) > 1 and not any(contest.first.pooled for contest in self._contests):
            self._page.text("Each instance counts as a problem here. --over instance pools them.")

    def scaling(self) -> None:
        """Against the problem's size if that was swept, and else against the population's."""
        sizes = ("n", 2, "How does it scale?"), ("population", 3, "How large a population?")
        for x, fewest, question in sizes:
            caption = f"What is ranked, against {x}, with 95% intervals."
            options = replace(self._options, kind="scaling", metric=self._metric, x=x)
            if x != "n" and options.top:
                # These lines are not the algorithms, and so have a ranking of their own.
                options = replace(options, top=FEW_NAMED)
            is_swept = len(sweeps.values_of(x, self._configurations)) >= fewest
            if is_swept and self._answer(question, "scaling", options, caption):
                return

    def ranks_by_problem(self) -> None:
        if (across := self._across) is None:
            return

        def draw(canvas: Canvas) -> None:
            ranks.by_problem(canvas, across, _ranks_shown(across), MOST_RANKED_PROBLEMS)

        self._page.heading("Where does each do well?")
        caption = "Each algorithm's rank on each problem. Brighter is better."
        self._add("ranks-by-problem", search.Plot([""], draw), caption, [], width=10)

    def parameters(self) -> None:
        swept = sweeps.swept(self._configurations)
        # The two with the most values make the map, and it averages over the rest.
        longest = sorted(swept, key=lambda name: -len(sweeps.values_of(name, self._configurations)))
        if len(swept) >= 2:
            x, y = (name for name in swept if name in longest[:2])
            options = Options("heatmap", self._metric, x=x, y=y, average=longest[2:])
            caption = f"What is ranked, by {x} and {y}. Brighter is better."
            self._answer("Which parameters matter?", "heatmap", options, caption)

    def progress(self) -> None:
        kind = figures.progress_kind(self._contests, self._metric)
        if kind == "success":
            question, caption = "How soon are runs solved?", "The share solved by each budget."
        elif all(contest.first.description.every for contest in self._contests):
            question = "How do runs recover from a change?"
            caption = "The mean of what off-line performance averages, with 95% bands."
        else:
            question, caption = "How does the search progress?", "The mean, with 95% bands."
        if any(contest.has("final_best") for contest in self._contests):
            self._answer(question, kind, replace(self._options, kind=kind), caption)

    def details(self) -> None:
        options = self._options
        metric = "evaluations" if self._metric == "success_rate" else self._metric
        boxes = replace(options, kind="distribution", metric=metric)
        self._answer("How much do runs vary?", "distribution", boxes, "What is ranked, by run.")
        if self._recorded.diversity:
            diversity = replace(options, metric="diversity")
            self._answer(
                "How is diversity lost?", "diversity", diversity, "The mean, with 95% bands."
            )
        if self._recorded.improvements:
            caption = "Every run counts, with all that it spent if it fell short."
            costs = replace(options, kind="fixed-target")
            self._answer("What does each fitness cost?", "fixed-target", costs, caption)
            caption = "The share of evenly spaced targets that runs reached."
            self._answer(
                "Which leads at each budget?", "ecdf", replace(options, kind="ecdf"), caption
            )

    def rankings(self) -> None:
        page, count = self._page, len(self._contests)
        page.csv("summary", self._ranking.table)
        if count == 1:
            return
        page.heading("The ranking on each problem")
        page.text(" ".join(self._ranking.notes))
        for heading, table in self._ranking.shown.items():
            if count <= _MOST_UNFOLDED:
                page.heading(heading, level=3)
                page.table(table, first=_FIRST_ROWS, rest_in="summary.csv")
            else:
                folded = f"{heading}: {table.algorithm.iloc[0]} ranks first"
                page.table(table, folded=folded, rest_in="summary.csv")
        if count > len(self._ranking.shown):
            page.text(f"summary.csv has the other {count - len(self._ranking.shown):,} problems.")

    def _answer(self, question: str, name: str, options: Options, caption: str) -> bool:
        """Adds a question and its figure. Returns whether the study's shape allowed that."""
        contests, notes = search.shown_in(self._contests, options)
        detailed = options.kind in ("distribution", "heatmap", "fixed-target", "ecdf")
        most = MOST_DETAILED_PANELS if detailed else MOST_PANELS
        # Along n, many problems share a panel.
        panels = sweeps.families(self._configurations, [options.x] if options.x == "n" else [])
        titles = list(dict.fromkeys(panels[contest.problem] for contest in contests))
        if options.x == "n" and len(titles) == len(contests):
            return False
        if len(titles) > most:
            notes.append(f"These are {most} of the {len(titles):,} problems, taken at even steps.")
            taken = {titles[at * (len(titles) - 1) // max(1, most - 1)] for at in range(most)}
            contests = [contest for contest in contests if panels[contest.problem] in taken]
        try:
            plot = search.plot_of(contests, options)
        except sweeps.NoSuchSweep:
            return False
        self._page.heading(question)
        if len(titles) > most:
            # What tells these problems apart may not tell them from the rest.
            plot = plot._replace(short={})
        self._add(name, plot, caption, notes)
        return True

    def _add(
        self,
        name: str,
        plot: search.Plot,
        caption: str,
        notes: Sequence[str],
        width: float | None = None,
    ) -> None:
        figure = figures.of_plot(plot, [*self._caveats, *notes], width)
        self._page.figure(name, figure, caption)


def _ranks_shown(across: AcrossProblems) -> int:
    return min(len(across.algorithms), ranks.FEW_SHOWN)


def _finding(contest: Contest, standings: Standings) -> str:
    """A sentence on one problem."""
    labels, first = contest.labels, standings.order[0]
    score = display.number(standings.samples[first].estimate(standings.metric).value)
    result = f"{title(standings.metric)} {score}"
    if len(labels) == 1:
        return f"On {contest.heading}, {labels[first]} has {result}."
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
    rivals = across.groups[0][len(best) :] if across.has_enough_problems else []
    among = plural(len(table), "algorithm")
    text = f"Of {among}, the best mean rank is {table.mean_rank.iloc[0]:.2f}, for {few(best)}."
    return text + (f" Not told apart from that: {few(rivals)}." if rivals else "")
