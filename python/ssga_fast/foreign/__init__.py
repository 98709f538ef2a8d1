"""The former name of `user_code`, until its users have moved."""

from ssga_fast.user_code import (  # noqa: F401
    dumps,
    import_function,
    names_a_function,
    raised_by_user,
    repaired,
)
