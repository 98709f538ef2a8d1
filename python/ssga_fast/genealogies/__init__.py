"""Every individual of one run: who bred whom, and when each entered and left the population."""

from ssga_fast.genealogies.genealogy import Genealogy
from ssga_fast.genealogies.replay import genealogy, genealogy_of_row

__all__ = ["Genealogy", "genealogy", "genealogy_of_row"]
