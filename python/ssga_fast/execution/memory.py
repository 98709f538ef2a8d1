"""Keeps a plan within the memory that is free. The engine would abort if it ran out."""

from ssga_fast import _core, check, limits
from ssga_fast.execution.plan import Plan
from ssga_fast.records import Block

#: Growing results are weighed against free memory each time that they gain this much.
CHECK_BYTES = 2**23
#: What must stay free, for the jobs in flight and for writing a part.
RESERVE_BYTES = 2**27


def threads_that_fit(plan: Plan, given: int | None, local: bool, job_bytes: int) -> int:
    """The threads to use, once sure that the results fit in memory beside a job on each."""
    wanted = plan.replicates
    runs = len(plan.configurations) * len(wanted)
    # Counting the cores reads several files, which is much of a tiny call.
    default = _core.cores() if local and given is None and runs > 1 else 1
    threads = default if given is None else check.integer("threads", given, 1, limits.THREADS)
    threads = min(threads, runs)
    blocks = len(wanted if wanted.step > 1 else _core.aligned(wanted.start, wanted.stop))
    results = sum(len(wanted) * c.row_bytes + blocks * c.block_bytes for c in plan.configurations)
    job = job_bytes if local else 0
    while given is None and threads > 1 and not limits.fits_in_memory(results + threads * job):
        threads //= 2
    limits.require_memory(results + threads * job, f"this work, with threads={threads},")
    return threads


class ImprovementsGuard:
    """How often a run improves is known only afterwards, so that memory is watched as it grows."""

    def __init__(self) -> None:
        self._bytes = self._rows = self._rows_to_come = 0

    def add(self, blocks: list[Block], rows_to_come: int) -> None:
        """Counts some blocks. The rows to come, of their configuration, will be like them."""
        self._bytes += sum(block.nbytes for block in blocks)
        self._rows += sum(map(len, blocks))
        self._rows_to_come = rows_to_come

    def check(self) -> None:
        if self._bytes < CHECK_BYTES:
            return
        needed = self._bytes * self._rows_to_come // self._rows + RESERVE_BYTES
        self._bytes = self._rows = 0
        if not limits.fits_in_memory(needed):
            raise MemoryError(
                f"the improvements of the remaining replicates would need {needed / 2**30:,.1f} "
                "GiB, more memory than is free; ask for fewer replicates, or no improvements"
            )
