"""Fights that nobody wins: those that are cut off, too long to play, or can never end."""

from functools import cached_property

import numpy as np

from oddsmith import (
    MAX_ROUNDS,
    Counts,
    Flags,
    Impossible,
    Roll,
    fixed,
    may_change,
    may_harm,
    mean_loss,
)
from oddsmith.encounters.side import Fight, Side
from oddsmith.encounters.tactics import in_reach, is_restless, targets
from oddsmith.encounters.turn import turn

ROUNDS = "Rounds after which it is cut off as a draw. If left out, it goes to its end."
CUT_OFF = "It was still undecided when `rounds` ran out, and counts as a draw."
CAVEATS = {
    "cut_off": "The limit of rounds cut off {share} of the fights, which count as draws. "
    "Leave out rounds to play them to their end."
}
_MOST_ON_AVERAGE = MAX_ROUNDS // 2
# A house rule may bring a fight to a stand in ways that nothing foretells.
_ROUNDS_TO_LOOK = (30, 100, 300, 1_000, 3_000, MAX_ROUNDS)
_FIX = "Make it deadlier, or give a limit such as rounds=1000 to see what share is cut off."


def checked_cut_off(cut_off: Flags, rounds: int | None, longest: int = MAX_ROUNDS) -> Flags:
    """The trials that were cut off. Where no limit was asked for, there must be none."""
    if rounds is not None:
        return cut_off
    if np.any(cut_off):
        raise Impossible(
            f"rounds: this fight can outlast {longest:,} rounds, the most that are played. {_FIX}"
        )
    return fixed(False)


class Stalemate:
    """Whether a melee can end, once poison has worn off and all are awake."""

    def __init__(self, red: Side, blue: Side) -> None:
        self.facing, self.book = ((red, blue), (blue, red)), red.book
        self._is_changed = red.is_changed
        self._harms: dict[Side, Counts] = {}
        self.settled = max(red.unsettled_rounds, blue.unsettled_rounds)

    def _harm(self, side: Side, foes: Side) -> Counts:
        """The mean loss that each creature's turn (a row) brings to each foe.

        Under a house rule, only whether it brings any.
        """
        if side not in self._harms:
            fight = side.at_its_least(len(foes)) | foes.at_its_least(len(foes))
            each_foe = foes.crowd.one(np.eye(len(foes)) > 0)
            harm = may_harm if self._is_changed else mean_loss
            losses = [harm(fight, turn, side.crowd.one(p), each_foe) for p in range(len(side))]
            self._harms[side] = np.array(losses)
            # What the back rank does now, it will not do for ever.
            self._harms[side][side.back_rank] = 0
        return self._harms[side]

    @cached_property
    def is_foreseen(self) -> bool:
        """Whether each side has someone who cannot hurt some foe, so that both may be stuck."""
        return not any((self._harm(*sides) > 0).all() for sides in self.facing)

    @property
    def is_possible(self) -> bool:
        return self._is_changed or self.is_foreseen

    def holds(self, fight: Fight, roll: Roll) -> Flags:
        """The trials in which no turn can ever change anything."""
        is_due = self._is_changed and any(
            roll.has_reached(due) and not roll.has_reached(due + 1) for due in _ROUNDS_TO_LOOK
        )
        if not (is_due or self.is_foreseen):
            return fixed(False)
        stalled = np.ones(roll.n, bool)
        for side, foes in self.facing:
            deadly = side.standing(fight)[(self._harm(side, foes) > 0).all(axis=1) & (not is_due)]
            stalled &= side.stands(fight) & ~deadly.any(axis=0)
        for side, foes in self.facing if stalled.any() else ():
            stalled &= ~np.asarray(is_restless(side, fight, roll))
            for place, other in np.ndindex(len(side), len(foes)):
                if not other:
                    chosen = targets(
                        foes, fight, in_reach(side, place, foes, fight), side.targeting
                    )
                if (asked := stalled & side.crowd.in_play(fight, place) & chosen[other]).any():
                    pair = side.crowd.one(place, asked), foes.crowd.one(other)
                    stalled &= ~may_change(fight, turn, *pair)
        return stalled

    def check_length(self) -> None:
        sides = [side for side, _ in self.facing]
        if self.is_possible or any(side.is_unforeseeable for side in sides):
            return
        poisons = [self.book.poison.kinds[c.poison] for s in sides for c in s.creatures if c.poison]
        doses = self.settled * sum(max(each.saved.high, each.failed.high) for each in poisons)
        for side, foes in self.facing:
            hit_points = sum(foe.hit_points.mean for foe in foes.creatures) - doses
            if hit_points <= _MOST_ON_AVERAGE * self._harm(side, foes).max(axis=1).sum():
                return
        raise Impossible(
            f"rounds: this fight would last over {_MOST_ON_AVERAGE:,} rounds on average, which is "
            f"the limit. {_FIX}"
        )
