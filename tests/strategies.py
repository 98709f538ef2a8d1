"""Hypothesis strategies for every kind of value."""

import ssga_fast as sg
from hypothesis import strategies as st

shares = st.floats(0, 1)
bases = st.floats(0.01, 1)
flags = st.booleans()
sizes = st.integers(1, 30)
tournaments = st.tuples(st.integers(2, 9), st.just(1)) | st.tuples(st.just(2), st.floats(0.5, 1))

selections = st.one_of(
    tournaments.map(lambda pair: sg.Tournament(*pair)),
    st.builds(sg.LinearRank, st.floats(1, 2)),
    st.builds(sg.ExponentialRank, bases),
    st.builds(sg.Truncation, bases),
    st.builds(sg.Roulette, st.sampled_from(["none", "window", "sigma"])),
    st.builds(sg.Boltzmann, st.floats(1e-9, 1e9)),
)
takeover_replacements = st.one_of(
    st.builds(sg.ReplaceWorst, flags),
    st.builds(sg.ReplaceRandom, flags),
    st.builds(sg.ReplaceOldest, flags),
    st.builds(lambda pair, elitist: sg.KillTournament(*pair, elitist), tournaments, flags),
    st.just(sg.Conservative()),
    st.builds(sg.ReplaceByRank, bases, flags),
)
replacements = st.one_of(
    takeover_replacements,
    st.builds(sg.ReplaceWorst, flags, st.just("random")),
    st.sampled_from([sg.ReplaceParent(), sg.DeterministicCrowding()]),
    st.builds(sg.Crowding, sizes),
    st.builds(sg.RestrictedTournament, sizes),
)
crossovers = st.one_of(
    st.builds(make, shares)
    for make in (sg.OnePointCrossover, sg.TwoPointCrossover, sg.UniformCrossover)
)
mutations = st.one_of(
    st.builds(sg.BitFlip, st.none() | shares | st.floats(0, 4).map("{}/n".format)),
    st.builds(sg.HeavyTailed, st.floats(0.5, 4)),
    st.builds(sg.FlipExactly, st.integers(1, 4)),
)
_shared = {
    "population": st.sampled_from([12, 24, 120]),
    "selection": selections,
    "crossover": st.none() | crossovers,
    "mutation": st.none() | mutations,
    "second_chance": st.none()
    | st.builds(sg.SecondChance, st.integers(1, 9), st.floats(0.1, 0.9), flags),
    "initial": st.none() | st.lists(st.text("01", min_size=4, max_size=4), min_size=1, max_size=3),
    "density": st.just(0.5) | shares,
    "hypermutation": st.none() | st.builds(sg.Hypermutation, shares, st.integers(1, 3)),
    "immigrants": st.none() | st.builds(sg.Immigrants, st.floats(0.01, 0.9), shares),
    "reevaluate": st.sampled_from(["never", "always", "change"]),
}
algorithms = st.builds(
    sg.SteadyState,
    replacement=replacements,
    offspring=st.sampled_from([1, 3, 12]),
    unique=flags,
    **_shared,
) | st.builds(
    sg.Generational,
    elites=st.integers(0, 9),
    offspring=st.none() | st.integers(120, 130),
    sampling=st.sampled_from(["independent", "universal"]),
    **_shared,
)
_few = st.integers(1, 5)
graphs = st.one_of(
    st.builds(sg.Ring, st.integers(1, 9), _few, flags),
    st.builds(sg.Torus, _few, _few, st.integers(1, 3), flags),
    st.builds(sg.Complete, _few),
    st.builds(sg.Star, _few),
)
cellular = st.builds(
    sg.Cellular,
    graphs,
    update=st.sampled_from(["synchronous", "line-sweep", "fixed-sweep", "new-sweep", "uniform"]),
    unless_worse=flags,
    **{name: _shared[name] for name in ("selection", "crossover", "mutation", "density")},
)
islands = st.builds(
    sg.Islands,
    algorithms,
    graphs,
    every=st.integers(1, 3),
    migrants=st.integers(1, 12),
    selection=st.none() | selections,
    replacement=replacements.filter(
        lambda rule: rule.kind not in ("conservative", "parent", "deterministic-crowding")
    ),
)
asynchronous = st.builds(
    sg.SteadyState,
    replacement=replacements,
    unique=flags,
    asynchronous=st.builds(
        sg.Asynchronous, st.integers(1, 12), st.floats(0, 2), st.floats(0.1, 99)
    ),
    **{name: values for name, values in _shared.items() if name != "hypermutation"},
)
takeovers = st.builds(
    sg.Takeover,
    st.integers(5, 99),
    takeover_replacements | st.just("generational"),
    selections,
    st.integers(1, 4),
    advantage=st.floats(1.01, 9),
    max_steps=st.none() | sizes,
)
landscapes = st.one_of(
    st.builds(
        sg.Trap, st.just(12), st.sampled_from([3, 4]), st.none() | shares, z=st.integers(1, 2)
    ),
    st.builds(
        sg.NK, st.just(9), st.integers(0, 8), instance=st.sampled_from([0, 7, "per-replicate"])
    ),
    st.builds(sg.LeadingOnes, sizes),
    st.builds(sg.TwoMax, sizes),
    st.builds(sg.Jump, st.just(30), sizes),
    st.builds(sg.RoyalRoad, st.just(24), st.sampled_from([3, 8])),
)
_quiet = landscapes | st.builds(
    sg.Changing, landscapes, sizes, bases, st.none() | st.integers(2, 9)
)
problems = _quiet | st.builds(sg.Noisy, _quiet, st.just(2) | bases, shares)
values = st.one_of(
    *(selections, replacements, crossovers, mutations, graphs),
    *(algorithms, cellular, islands, asynchronous, takeovers, problems),
)
