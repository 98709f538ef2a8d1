from ssga_fast.models.takeover_time import TakeoverTime

__all__ = ["TakeoverTime"]
