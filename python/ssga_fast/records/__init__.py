"""Results as plain data, in the form that jobs return, stores keep and tables are built from."""

from ssga_fast.records.blocks import Block, Excerpt, Recording, coalesce, final_column, outermost
from ssga_fast.records.description import Description, ProblemDescription
from ssga_fast.records.origin import Origin, Request, Rerun, Settings, count_missing
from ssga_fast.records.record import Record
from ssga_fast.records.schema import (
    ALL_METRICS,
    BUILT_IN_MEASURES,
    FITNESS_CURVES,
    METRICS,
    RANKING_METRICS,
    SEARCH,
    STOPPED,
    TAKEOVER,
    TRUTH,
    Schema,
)
from ssga_fast.records.stopping import Stopping

__all__ = [
    "ALL_METRICS",
    "BUILT_IN_MEASURES",
    "FITNESS_CURVES",
    "METRICS",
    "RANKING_METRICS",
    "SEARCH",
    "STOPPED",
    "TAKEOVER",
    "TRUTH",
    "Block",
    "Description",
    "Excerpt",
    "Origin",
    "ProblemDescription",
    "Record",
    "Recording",
    "Request",
    "Rerun",
    "Schema",
    "Settings",
    "Stopping",
    "coalesce",
    "count_missing",
    "final_column",
    "outermost",
]
