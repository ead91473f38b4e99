"""A rule of one roll, with numbers of its own in the rulebook.

oddsmith run data/rules/morale.py morale_score=5..10 leader_down=all
"""

from pydantic import Field

from oddsmith import Die, Rule, Section, entry


class MoraleNumbers(Section, name="morale"):
    """When a band loses heart."""

    dice: Die = entry(Die("2d6"), "The band holds if these come to its score or less.")
    leader_penalty: int = entry(2, "Off the score once the leader is down.", ge=0, le=20)
    rout_margin: int = entry(3, "A check failed by this much is a rout.", ge=1, le=20)


class Morale(Rule):
    """A band checks its morale: it holds, falls back, or routs."""

    morale_score: int = Field(7, ge=0, le=100, description="7 is a steady band, 10 fanatics.")
    leader_down: bool = Field(False, description="Whether the leader has fallen.")

    def start(self, roll):
        numbers = self.book[MoraleNumbers]
        score = self.morale_score - (numbers.leader_penalty if self.leader_down else 0)
        failed_by = roll(numbers.dice, "morale check") - score
        return {"holds": failed_by <= 0, "routs": failed_by >= numbers.rout_margin}
