"""The two papers' studies, each with verdicts that are computed from the run."""
