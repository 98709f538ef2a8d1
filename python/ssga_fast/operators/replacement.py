"""The ways to pick the member that a steady-state child displaces: its victim.

"Nearest" is by Hamming distance to the child, the first drawn among equals. "Unless worse" drops a
child that is strictly less fit than its victim. Every draw is uniform, with replacement.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal

from ssga_fast import check, limits
from ssga_fast.operators.base import Operator, checked_tournament

#: The text forms of the eight strategies that Smith and Vavak compared.
REPLACEMENTS = (
    "worst",
    "random",
    "random-elitist",
    "oldest",
    "oldest-elitist",
    "kill-tournament",
    "kill-tournament-elitist",
    "conservative",
)
#: The text form of every replacement that needs no parameter.
ALL_REPLACEMENTS = (
    *REPLACEMENTS,
    "rank",
    "rank-elitist",
    "parent",
    "deterministic-crowding",
    "crowding",
    "restricted-tournament",
)


class Replacement(Operator):
    """Chooses the member that a steady-state child displaces.

    Under an elitist strategy, the sole holder of the best fitness is never the victim.
    """

    family = "replacement"
    _other_forms = ("module:function",)
    _instead_of_subclassing = "to bring a replacement of your own, use CustomReplacement(fn)"
    #: Whether it reads the child's parents, and so cannot place migrants.
    needs_parents: ClassVar[bool] = False
    #: Whether only `Takeover(algorithm=...)` can time its takeover, as when it reads genomes.
    needs_algorithm: ClassVar[bool] = False
    elitist: bool = False

    def __post_init__(self) -> None:
        self._set(elitist=check.flag("elitist", self.elitist))


@dataclass(frozen=True, repr=False)
class ReplaceWorst(Replacement):
    """Replaces the least fit member.

    Args:
        unless_worse: Whether to drop a child that is worse still.
        ties: Whether the victim is the `"oldest"` of the least fit, or a `"random"` one. With
            `"random"` and `unless_worse`, a child that is just as unfit is drawn among them, and
            is dropped if it is the victim. That is the (mu+1) GA of the theory literature.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.ReplaceWorst(unless_worse=True))
        worst:unless_worse=true
    """

    kind = "worst"
    _later = ("ties",)
    unless_worse: bool = False
    ties: Literal["oldest", "random"] = "oldest"

    def __post_init__(self) -> None:
        self._set(
            unless_worse=check.flag("unless_worse", self.unless_worse),
            ties=check.choice("ties", self.ties, ("oldest", "random")),
        )


@dataclass(frozen=True, repr=False)
class ReplaceRandom(Replacement):
    """Replaces any member alike.

    Args:
        elitist: Whether to spare a member that alone has the best fitness.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.ReplaceRandom(elitist=True))
        random-elitist
    """

    kind = "random"
    elitist: bool = False


@dataclass(frozen=True, repr=False)
class ReplaceOldest(Replacement):
    """Replaces the oldest member: first in, first out.

    Args:
        elitist: Whether to spare a member that alone has the best fitness. It then becomes the
            youngest, and the next oldest goes.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.SteadyState(replacement="oldest-elitist").replacement
        ReplaceOldest(elitist=True)
    """

    kind = "oldest"
    elitist: bool = False


@dataclass(frozen=True, repr=False)
class KillTournament(Replacement):
    """Replaces the least fit of some entrants: the mirror image of `Tournament`.

    Args:
        size: The number of entrants.
        p: With two entrants, the probability that the less fit is the victim, from 0.5 to 1.
        elitist: Whether a member that alone has the best fitness is never an entrant.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.KillTournament(3, elitist=True))
        kill-tournament-elitist:size=3
    """

    kind = "kill-tournament"
    size: int = 2
    p: float = 1.0
    elitist: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(**checked_tournament(self.size, self.p))


@dataclass(frozen=True, repr=False)
class Conservative(Replacement):
    """Replaces the oldest member, who first competes to be each parent.

    The oldest is the first entrant of both parent tournaments. Under any other selection, a parent
    is the fitter of the oldest and one that the selection picks. The oldest wins a tie.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.SteadyState(replacement="conservative").replacement
        Conservative()
    """

    kind = "conservative"


@dataclass(frozen=True, repr=False)
class ReplaceByRank(Replacement):
    """Rank r is the victim with weight base^r, where r = 0 is the worst. Tied members share.

    Args:
        base: Above 0 and at most 1, which is replace-random. Near 0 it is replace-worst.
        elitist: Whether a member that alone has the best fitness weighs 0.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.ReplaceByRank(0.9, elitist=True))
        rank-elitist:base=0.9
    """

    kind = "rank"
    base: float = 0.975
    elitist: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(base=check.above("base", self.base, 0, 1))


@dataclass(frozen=True, repr=False)
class ReplaceParent(Replacement):
    """Replaces the less fit parent, the first among equals, unless the child is worse.

    Examples:
        >>> import ssga_fast as sg
        >>> sg.SteadyState(replacement="parent").replacement
        ReplaceParent()
    """

    kind = "parent"
    needs_parents = True
    needs_algorithm = True


@dataclass(frozen=True, repr=False)
class DeterministicCrowding(Replacement):
    """Replaces the nearest parent, the first among equals, unless the child is worse.

    Mahfoud pairs the parents at random, which is `selection=1`.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.SteadyState(selection=1, replacement=sg.DeterministicCrowding()))
        steady-state:selection=tournament:size=1,replacement=deterministic-crowding
    """

    kind = "deterministic-crowding"
    needs_parents = True
    needs_algorithm = True


@dataclass(frozen=True, repr=False)
class _NearestOfSome(Replacement):
    needs_algorithm = True
    size: int

    def __post_init__(self) -> None:
        self._set(size=check.integer("size", self.size, 1, limits.TOURNAMENT))


@dataclass(frozen=True, repr=False)
class Crowding(_NearestOfSome):
    """De Jong's crowding: replaces the nearest of some random members, even if it is fitter.

    Args:
        size: The members drawn, his crowding factor.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.Crowding(5))
        crowding:size=5
    """

    kind = "crowding"
    size: int = 3


@dataclass(frozen=True, repr=False)
class RestrictedTournament(_NearestOfSome):
    """Harik's rule: replaces the nearest of some random members, unless the child is worse.

    Args:
        size: The members drawn, his window size.

    Examples:
        >>> import ssga_fast as sg
        >>> print(sg.RestrictedTournament(8))
        restricted-tournament:size=8
    """

    kind = "restricted-tournament"
    size: int = 20
