"""Markov models of takeover, after Smith and Vavak."""

from ssga_fast.models.takeover_model import TakeoverModel, methods, model

__all__ = ["TakeoverModel", "methods", "model"]
