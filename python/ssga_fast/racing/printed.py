"""What lets a notebook show a result in full."""

import html


class Printed:
    """As the last value of a notebook's cell, it shows what `print` would."""

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"
