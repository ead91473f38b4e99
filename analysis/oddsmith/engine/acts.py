"""Rules that are played in acts, each with rounds of its own, such as a chase and then a fight."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from oddsmith.model.arrays import both
from oddsmith.model.roll import Roll
from oddsmith.model.rule import MAX_ROUNDS, Counts, Flags, Phase, Rule

# In the state: the rounds of the acts before this one.
EARLIER = "earlier_rounds"


class Act(NamedTuple):
    """The `opening` phases, then rounds of `phases` until it is `over`, as in a whole rule.

    A trial for which it is `skipped` waits for the next act, and costs this one nothing. The
    `closing` gives the state that is handed on, from the last one and the rounds of the act.
    `ahead` marks the trials that are already in their next round, at the phase of some number.
    """

    opening: Sequence[Phase] = ()
    phases: Sequence[Phase] = ()
    over: Callable[[Any], Flags] = lambda state: True
    last_round: int | None = None
    skipped: Callable[[Any], Flags] = lambda state: False
    closing: Callable[[Any, Counts], Any] = lambda state, rounds: state
    ahead: Callable[[Any, int], Flags] = lambda state, phase: False

    def unless(self, is_out: Callable[[Any], Flags]) -> "Act":
        """The same act, which some more trials skip."""

        def skipped(state: Any) -> Flags:
            out = is_out(state)
            return out if out.all() else out | self.skipped(state)

        return self._replace(skipped=skipped)


def taking_turns(
    first: Sequence[Phase],
    second: Sequence[Phase],
    upkeep: Sequence[Phase],
    *,
    swapped: str,
    over: Callable[[Any], Flags],
    last_round: int | None,
) -> Iterator[Act]:
    """Rounds of two halves and then the `upkeep`. Once it is `over`, a half must change nothing.

    The second half leads in the trials where the state's flag `swapped` is set.
    """

    def is_swapped(state: Any) -> Flags:
        return state[swapped]

    def is_not_swapped(state: Any) -> Flags:
        return ~state[swapped]

    def begin_next_round(state: Any, roll: Roll) -> Any:
        if state[swapped].any():
            state[swapped] = both(state[swapped], ~over(state))
        return state

    def ahead(state: Any, phase: int) -> Flags:
        return phase > len(first) and state[swapped]

    last = last_round or MAX_ROUNDS
    if upkeep or last_round:
        yield Act((), [*first, *second, *upkeep], over, last, is_swapped)
        yield Act((), [*second, *first, *upkeep], over, last, is_not_swapped)
    else:
        # Where nothing marks the end of a round, leading is only a head start. After it all the
        # trials are in step, which halves the calls in the long tail of rounds.
        yield Act([begin_next_round, *second], skipped=is_not_swapped)
        yield Act((), [*first, begin_next_round, *second], over, last, ahead=ahead)


class InActs(Rule):
    """A rule whose state is a dict, and whose `outcomes` get the rounds of all its `acts`.

    Each run has a copy of its own, so a `cached_property` lasts for just one run.
    """

    def acts(self) -> Iterable[Act]:
        raise NotImplementedError

    def phases(self) -> Sequence[Phase]:
        return max((act.phases for act in self.acts()), key=len)

    def game_round(self, state: Any, round: int, phase: int) -> Counts:
        return max(round, 1) + state.get(EARLIER, 0)

    def round_at(self, state: Any, round: int, phase: int, act: int) -> Counts:
        """`game_round`, in the act of this number. The start is number 0."""
        ahead = round and [*self.acts()][act - 1].ahead(state, phase)
        return self.game_round(state, round, phase) + ahead

    def shown(self, state: Any) -> Mapping[str, Any]:
        """The state as a trace should tell it."""
        return state

    @property
    def asked(self) -> Collection[str]:
        """The outcomes and conditions that this run is asked for, as they were typed."""
        return vars(self).get("_asked", ())

    def readied(self, asked: Iterable[str]) -> Self:
        own = self.model_copy()
        for name in vars(self).keys() - type(self).model_fields.keys() - {"book"}:
            del vars(own)[name]
        vars(own)["_asked"] = tuple(asked)
        return own
