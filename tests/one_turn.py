"""One turn of Pig. The whole game is in the cookbook."""

from oddsmith import decide, roll, rule


@rule(maximise="banked")
def pig():
    total = 0
    while decide(["roll", "bank"], "go on?") == "roll":
        die = roll("d6")
        if die == 1:
            return {"banked": 0}
        total += die
    return {"banked": total}
