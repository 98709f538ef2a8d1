"""Plots. matplotlib loads with the first of these modules."""
