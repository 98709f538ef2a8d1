"""How many calls `optimize` has in flight at once."""

import warnings


class BatchSize:
    """The `batch` of one call of `optimize`.

    By default it follows the workers, since a cluster may start empty and grow. It warns, once, if
    the default leaves workers without work.

    Args:
        given: The batch that the user asked for.
        stored: The journal's last batch, with which a batched run goes on.
        is_asynchronous: Whether the run is asynchronous.
    """

    def __init__(self, given: int | None, stored: int | None, is_asynchronous: bool) -> None:
        self._given, self._is_asynchronous = given, is_asynchronous
        self._stored = None if is_asynchronous else stored
        self._most_workers = 1
        self._has_warned = False

    def for_workers(self, workers: int | None) -> int:
        """The size for a pool that now has so many workers, or `None` if it does not say."""
        if self._given:
            return self._given
        if workers is None:
            if (self._stored or 1) == 1:
                self._warn(
                    "this executor does not say how many workers it has, so it gets one call at a "
                    "time; give their number as batch"
                )
            return self._stored or 1
        if self._stored:
            if self._stored < workers:
                self._warn(
                    f"the journal goes on with its batch of {self._stored:,}, which leaves some of "
                    f"the {workers:,} workers idle; give batch={workers}"
                )
            return self._stored
        # The batch fixes a batched run's result, so it does not shrink while a worker restarts.
        self._most_workers = max(self._most_workers, workers)
        return workers if self._is_asynchronous else self._most_workers

    def _warn(self, notice: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            # The level is that of the caller of `optimize`.
            warnings.warn(notice, stacklevel=6)
