"""Results, and their tables and statistics. pandas and SciPy load on first use."""

from ssga_fast.records import Origin, Record
from ssga_fast.results.search import Results
from ssga_fast.results.takeover import TakeoverResults

__all__ = ["Interrupted", "Results", "TakeoverResults", "results_of"]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `results` holds what was found; its unfinished rows are marked `interrupted`."""

    def __init__(self, results: Results | TakeoverResults) -> None:
        super().__init__(results)
        self.results = results


def results_of(records: list[Record], origin: Origin) -> Results | TakeoverResults:
    return (TakeoverResults if origin.settings.is_takeover else Results)(records, origin)
