from ssga_fast.racing import Race, race  # noqa: F401
