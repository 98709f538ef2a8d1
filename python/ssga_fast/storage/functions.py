"""Tells whether a fitness function is still the one whose results a store holds."""

from collections.abc import Iterable

import numpy as np

from ssga_fast import _core, check
from ssga_fast.genomes import as_text, unpack
from ssga_fast.problems import Function
from ssga_fast.records import Record

#: The best genomes would not show a changed penalty, so this many random ones are scored too.
WITNESSES = 32


def refuse_changed(
    functions: Iterable[Function], stored: Iterable[Record], seed: int, directory: object
) -> None:
    by_identity = {(f.name, f.n, f.minimize): f for f in functions}
    witnessed = set()
    for record in stored:
        identity = tuple(map(record.parameters.get, ("name", "n", "minimize")))
        if (function := by_identity.get(identity)) is None:  # type: ignore[arg-type]
            continue
        packed, rows = np.unique(record["genome"], axis=0, return_index=True)
        genomes, scores = unpack(packed, function.n), record["best"][rows]
        if identity not in witnessed and record.parameters["initial"] == "none":
            witnessed.add(identity)
            firsts = _core.first_genomes(function.n, seed, record["replicate"][:WITNESSES].tolist())
            genomes = np.concatenate([genomes, unpack(firsts, function.n)])
            scores = np.concatenate([scores, record["first"][:WITNESSES]])
        now = function.evaluate(genomes)
        # Vectorized arithmetic may round differently in a batch of another size.
        if (changed := ~np.isclose(now, scores, rtol=1e-12, atol=0)).any():
            at = changed.argmax()
            raise ValueError(
                f"fitness function {function.name!r} has changed since {directory} was written: "
                f"genome {check.quote(as_text(genomes[at]))} scored {scores[at]}, and now scores "
                f"{now[at]}; give it another name, or use another folder"
            )
