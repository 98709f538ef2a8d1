"""Castelli, Manzoni and Vanneschi, "The Effect of Selection from Old Populations in GAs"."""

from ssga_fast.papers.second_chance.report import page_of
from ssga_fast.papers.second_chance.study import Study

__all__ = ["Study", "page_of"]
