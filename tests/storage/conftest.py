import pytest
from ssga_fast.execution.configuration import SearchConfiguration, TakeoverConfiguration


@pytest.fixture
def computed(monkeypatch):
    """The replicates that were run."""
    replicates = []
    for kind in SearchConfiguration, TakeoverConfiguration:
        monkeypatch.setattr(
            kind, "job", lambda self, span, job=kind.job: replicates.extend(span) or job(self, span)
        )
    return replicates
