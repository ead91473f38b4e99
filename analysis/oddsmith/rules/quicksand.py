"""Wading out of quicksand while it pulls one under."""

import math
from fractions import Fraction
from functools import cached_property, partial
from typing import Annotated, ClassVar, NamedTuple, Self, get_args

import numpy as np
from pydantic import Field, model_validator

from oddsmith.dice import Die
from oddsmith.engine.arrays import choose, count
from oddsmith.engine.declared import Within
from oddsmith.engine.roll import Roll
from oddsmith.engine.rule import Counts, Flags, Outcomes, Phase, Rule
from oddsmith.engine.rulebook import Book, Section, Source, entry
from oddsmith.errors import Impossible
from oddsmith.rules.encumbrance import (
    Bearer,
    EncumbranceNumbers,
    Shares,
    action_points,
    carrying_power,
)
from oddsmith.rules.fields import Several, Share, about
from oddsmith.rules.immersion import Depth, ImmersionNumbers, Standing, mass_lost
from oddsmith.rules.tabulate import tabulated

DEPTHS: tuple[Depth, ...] = ("none", *get_args(Standing))
SUBMERGED = DEPTHS.index("submerged")

MOST_ROUNDS = 100
_FARTHEST_EDGE = 1_000


class QuicksandNumbers(Section, name="quicksand"):
    """Sinking, and the depths that it passes."""

    sinks: Several = entry(12, "Inches sunk each round.", Source.TEXT)
    depth_begins: dict[Standing, Share] = entry(
        {"knees": 0.15, "hips": 0.33, "torso": 0.53, "chest": 0.65, "neck": 0.80}
        | {"submerged": 0.94},
        "The share of height covered at which each depth begins.",
    )

    @model_validator(mode="after")
    def _depths_are_in_order(self) -> Self:
        shares = [self.depth_begins[depth] for depth in get_args(Standing)]
        if shares != sorted(shares):
            raise Impossible("depth_begins must rise, or stay level, from knees to submerged.")
        return self


def depth_at(book: Book, inches: int, height: Counts) -> Counts:
    """The depth, as a place in DEPTHS, of someone sunk by that many inches."""
    shares = book[QuicksandNumbers].depth_begins.values()
    return sum(
        (height * share.numerator <= inches * share.denominator for share in shares), np.int32(0)
    )


class Struggle(NamedTuple):
    """How a victim would fare with no edge to reach."""

    waded: Counts  # hexes by the end of each round (a row a round), or past any edge once dead
    farthest: Counts


class Fate(NamedTuple):
    escaped: Flags
    round: Counts


class Quicksand(Bearer, Rule):
    """Wading out of quicksand while it pulls one under.

    The text has a victim sink a foot a round. The deeper one is, the less body weight is left
    to carry a load with, as in the rule immersion, and quicksand is thicker than water. Whoever
    is left with no action points can neither move nor unload, and drowns.

    The rest is assumed. Each round the victim sinks, takes the depth from the share of height
    covered, and spends that depth's action points. Shedding gear comes first, a point a drop, for
    as long as each drop raises the allowance; the gain counts at once. Each point left over
    wades one hex. Sinking past the eyes is death.
    """

    edge: Annotated[Die, Within(1, _FARTHEST_EDGE)] = about("4", "Hexes to firm ground.")
    height: Annotated[Die, Within(1, 1_200)] = about("69", "The victim's height, in inches.")
    shed: Annotated[int, Field(ge=0, le=20_000)] = about(
        0, "Pounds of gear that one action point can drop."
    )

    sections = (QuicksandNumbers, ImmersionNumbers, EncumbranceNumbers)
    measures: ClassVar = {
        "escaped": "The victim reached the edge.",
        "rounds": "The round of escape or of death.",
    }

    @cached_property
    def _round_of_drowning(self) -> int:
        """The round in which the tallest victim goes under."""
        numbers = self.book[QuicksandNumbers]
        eyes = numbers.depth_begins["submerged"] * self.height.high
        return max(math.ceil(eyes / numbers.sinks), 1)

    @model_validator(mode="after")
    def _sinking_ends_soon_enough(self) -> Self:
        if self._round_of_drowning > MOST_ROUNDS:
            raise Impossible(
                f"height: {self.height.high} inches takes {self._round_of_drowning} rounds to "
                f"sink, and the limit is {MOST_ROUNDS}. Lower it, or raise quicksand.sinks."
            )
        return self

    @cached_property
    def _kept_by_depth(self) -> list[Fraction]:
        return [1 - mass_lost(self.book, depth, "quicksand") for depth in DEPTHS]

    def _weight_kept(self, depth: Counts) -> Shares:
        ratios = np.array([share.as_integer_ratio() for share in self._kept_by_depth]).T
        return Shares(*(part.take(depth) for part in ratios))

    def start(self, roll: Roll) -> Struggle:
        # The edge is rolled afterwards: by then, victims who fare alike have merged.
        build = self.roll_build(roll)
        return tabulated(self._struggle, roll.stat(self.height, "height"), *build)

    def _struggle(self, height: Counts, strength: Counts, weight: Counts, load: Counts) -> Struggle:
        power = carrying_power(self.book, strength, weight)
        sinks = self.book[QuicksandNumbers].sinks
        shape = np.broadcast(height, power, load).shape or (1,)
        waded = np.full((self._round_of_drowning, *shape), _FARTHEST_EDGE, np.int16)
        farthest, alive = np.int32(0), np.True_
        for row in range(len(waded) - 1):
            depth = tabulated(partial(depth_at, self.book, sinks * (row + 1)), height)
            kept = self._weight_kept(depth)
            points = action_points(self.book, power, load, kept) * (alive & (depth < SUBMERGED))
            alive = points > 0
            if not alive.any():
                break
            if self.shed:
                load, points = self._shed(power, load, kept, points)
            farthest = farthest + points
            waded[row] = choose(alive, farthest, _FARTHEST_EDGE)
        return Struggle(waded, farthest)

    def _shed(
        self, power: Counts, load: Counts, kept: Shares, allowance: Counts
    ) -> tuple[Counts, Counts]:
        """The load that is left, and the action points that are left to wade with."""
        spent, dropping = np.int32(0), allowance > 0
        while dropping.any():
            lighter = np.maximum(load - self.shed, 0)
            raised = action_points(self.book, power, lighter, kept)
            dropping = dropping & (raised > allowance)
            load, allowance = choose(dropping, lighter, load), choose(dropping, raised, allowance)
            spent = spent + dropping
        return load, allowance - spent

    def opening(self) -> tuple[Phase, ...]:
        return (self._find_edge,)

    def _find_edge(self, struggle: Struggle, roll: Roll) -> Fate:
        edge = roll.stat(self.edge, "edge")
        return Fate(struggle.farthest >= edge, count(struggle.waded < edge) + 1)

    def outcomes(self, fate: Fate, rounds: Counts) -> Outcomes:
        return {"escaped": fate.escaped, "rounds": fate.round}
