"""Smith and Vavak, "Replacement Strategies in Steady State Genetic Algorithms"."""

from ssga_fast.papers.smith_vavak.report import page_of
from ssga_fast.papers.smith_vavak.study import TAKEOVERS

__all__ = ["TAKEOVERS", "page_of"]
