"""Calls that choose what to run next: one expensive run, races and population sizing."""

__all__: list[str] = []
