from ssga_fast.racing import Sizing, smallest_population  # noqa: F401
