"""Results, and their tables and statistics. pandas and SciPy load on first use."""

from ssga_fast.analysis.dataset import Dataset
from ssga_fast.labels import plural
from ssga_fast.records import Origin, Record
from ssga_fast.results.searches import Results
from ssga_fast.results.takeover import TakeoverResults
from ssga_fast.results.takeover_model import TakeoverModel, model

__all__ = ["Interrupted", "Results", "TakeoverModel", "TakeoverResults", "model", "results_of"]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `run` or `simulate`.

    Attributes:
        results: What was found. Its unfinished rows are marked `interrupted`.

    Examples:
        >>> import ssga_fast as sg
        >>> try:
        ...     results = sg.run("steady-state", sg.OneMax(8), generations=5)
        ... except sg.Interrupted as interrupted:
        ...     results = interrupted.results
    """

    def __init__(self, results: Results | TakeoverResults) -> None:
        super().__init__(results)
        self.results = results

    def __str__(self) -> str:
        lacking = plural(self.results.missing, "replicate")
        return f"{lacking} left unfinished; this exception's `results` holds what was found"


def results_of(records: list[Record], origin: Origin) -> Results | TakeoverResults:
    kind = TakeoverResults if origin.settings.is_takeover else Results
    return kind(Dataset.from_records(records, origin))
