"""Work that would not fit in memory is refused, or stopped with what it found."""

import sys

import pytest
import ssga_fast as sg
from helpers import output_of
from ssga_fast import limits

GIB = 2**30


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")


def test_the_limit_of_an_enclosing_cgroup_counts(tmp_path):
    write(tmp_path, {"proc/self/cgroup": "0::/slurm/job/step"})
    for group, limit in ("slurm/job/step", "max"), ("slurm/job", 4 * GIB):
        statistics = f"anon {GIB}\ninactive_file {GIB}\nactive_file 5"
        files = {"memory.max": limit, "memory.current": 3 * GIB, "memory.stat": statistics}
        write(tmp_path / "sys/fs/cgroup" / group, files)
    assert list(limits.room_in_cgroups(tmp_path)) == [2 * GIB + 5]


def test_a_container_under_version_1_of_cgroups(tmp_path):
    write(tmp_path, {"proc/self/cgroup": "5:cpu:/docker/a\n4:memory:/docker/a"})
    files = {"limit_in_bytes": GIB, "usage_in_bytes": 100, "stat": "total_inactive_file 30"}
    write(tmp_path / "sys/fs/cgroup/memory", {f"memory.{k}": v for k, v in files.items()})
    assert list(limits.room_in_cgroups(tmp_path)) == [GIB - 70]
    assert not list(limits.room_in_cgroups(tmp_path / "another-system"))


def test_work_past_a_cgroups_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "room_in_cgroups", lambda _: [2**26])
    with pytest.raises(ValueError, match="more memory than is free"):
        sg.run(sg.SteadyState(10**6), sg.OneMax(2000), generations=1)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_improvements_that_outgrow_memory_end_in_an_error_with_the_results():
    code = """
        import resource, psutil, ssga_fast as sg
        one_plus_one = sg.SteadyState(1, crossover=None, replacement="worst:unless_worse=true")
        room = psutil.Process().memory_info().vms + 600 * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (room, room))
        try:
            sg.run(one_plus_one, sg.OneMax(2000), evaluations=20_000, replicates=100_000,
                   improvements=True, threads=1)
        except MemoryError as error:
            print(0 < error.results.missing < 100_000, error)
    """
    assert output_of(code).startswith("True the improvements of the remaining replicates")
