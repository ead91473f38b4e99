"""Wading out of quicksand while it pulls one under."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from typing import Annotated, ClassVar, NamedTuple, Self, get_args

import numpy as np
from pydantic import Field, model_validator

from oddsmith import (
    Die,
    Impossible,
    both,
    choose,
    count,
    entry,
    fixed,
    for_each,
    smaller,
    tabulated,
)
from oddsmith.rules.encumbrance import (
    UNBEARABLE,
    Bearer,
    EncumbranceNumbers,
    action_points,
    burden,
    load_limits,
)
from oddsmith.rules.fields import Several, Share, about
from oddsmith.rules.immersion import Depth, ImmersionNumbers, Standing, mass_lost
from oddsmith.toolkit import Counts, Outcomes, Phase, Roll, Rule, Section, Source, Within

DEPTHS: tuple[Depth, ...] = ("none", *get_args(Standing))
SUBMERGED = DEPTHS.index("submerged")

MOST_ROUNDS = 100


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


class Struggle(NamedTuple):
    """How a victim would fare with no edge to reach."""

    waded: list[Counts]  # the hexes waded before each round
    drowns: Counts  # in this round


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

    edge: Annotated[Die, Within(1, 1_000)] = about("4", "Hexes to firm ground.")
    height: Annotated[Die, Within(1, 1_200)] = about("69", "The victim's height, in inches.")
    shed: Annotated[int, Field(ge=0, le=20_000)] = about(
        0, "Pounds of gear that one action point can drop."
    )

    headline = "escaped"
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

    def start(self, roll: Roll) -> Struggle:
        return tabulated(self._struggle, roll.stat(self.height, "height"), *self.roll_build(roll))

    def _struggle(self, height: Counts, strength: Counts, weight: Counts, load: Counts) -> Struggle:
        """Round by round: sink, and drown if no action point is left; shed; wade."""
        limits = load_limits(self.book, strength, weight)
        waded, alive = [fixed(0)], [fixed(True)]  # as each round begins
        for round in range(1, self._round_of_drowning + 1):
            allowance = partial(self._allowance, limits, round, height)
            points = allowance(load)
            alive.append(both(alive[-1], points > 0))
            if not alive[-1].any():
                break
            if self.shed:
                load, points = self._shed(allowance, load, points)
            waded.append(waded[-1] + points)
        return Struggle(waded, drowns=count(alive))

    def _shed(
        self, allowance: Callable[[Counts], Counts], load: Counts, points: Counts
    ) -> tuple[Counts, Counts]:
        """The load that is left, and the action points that are left to wade with."""
        drops, dropping = fixed(0), points > 0
        while dropping.any():
            lighter = np.maximum(load - self.shed, 0)
            raised = allowance(lighter)
            dropping = dropping & (raised > points)
            load, points = choose(dropping, lighter, load), choose(dropping, raised, points)
            drops = drops + dropping
        return load, points - drops

    def _allowance(self, limits: list[Counts], round: int, height: Counts, load: Counts) -> Counts:
        """The action points of a victim who has sunk for so many rounds."""
        return action_points(limits, tabulated(self._felt, round, height, load))

    def _felt(self, round: int, height: Counts, load: Counts) -> Counts:
        return for_each(self._burden, for_each(self._depth, round, height), load)

    def _depth(self, round: int, height: int) -> int:
        """A place in DEPTHS."""
        numbers = self.book[QuicksandNumbers]
        inches, shares = round * numbers.sinks, numbers.depth_begins.values()
        return sum(height * share.numerator <= inches * share.denominator for share in shares)

    def _burden(self, depth: int, load: int) -> int:
        """Under the surface nothing can be borne."""
        return burden(self.book, load, self._kept[depth]) if depth < SUBMERGED else UNBEARABLE

    @cached_property
    def _kept(self) -> list[Fraction]:
        """The share of body weight that is left, at each depth."""
        return [1 - mass_lost(self.book, depth, "quicksand") for depth in DEPTHS[:SUBMERGED]]

    def closing(self) -> tuple[Phase, ...]:
        # The edge is rolled last: by then, victims who fare alike have merged.
        return (self._find_edge,)

    def _find_edge(self, struggle: Struggle, roll: Roll) -> Outcomes:
        edge = roll.stat(self.edge, "edge")
        reaches = count([hexes < edge for hexes in struggle.waded])
        return {"escaped": reaches < struggle.drowns, "rounds": smaller(reaches, struggle.drowns)}
