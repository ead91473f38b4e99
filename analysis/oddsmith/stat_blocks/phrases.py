"""Phrases in a cell of attacks whose figures would pass for damage, or for a count."""

import re

from oddsmith.stat_blocks.grammar import tidied

# Damage of these kinds comes with every hit. Any other that is named, such as a hug, may not.
ELEMENTS = {"acid", "fire", "heat", "flame", "cold", "lightning", "shock", "damage"}
ELEMENTS |= {"electricity", "electrical", "frost", "freeze"}

_FIGURE = r"(?<![\w-])(\d*d\d+([-+]\d+)?|\d+(-\d+)?)"
_ABILITY = "str(ength)?|con(stitution)?|dex(terity)?|int(elligence)?|wis(dom)?|cha(risma)?"
_NOT_DAMAGE = re.compile(
    # What a hit drains.
    rf"{_FIGURE} (?=(levels?|((points?|pts?\.?) )?(of )?({_ABILITY}))\b)"
    r"|(?<=drain) ?\(\d\)"
    # How far, how likely, how long and how often. A few feet may be those that trample.
    r"|(?<![\w-])\d+(-\d+)? ?(['’\u2032\"”]+|%|ft\b\.?|yards?\b|yds?\b)|\b\d\d+[ -]f(ee|oo)t\b"
    rf"|{_FIGURE} (round|turn|minute|hour|day)s?\b|\b\d+ ?(x|times)? ?(/|per |a ) ?day\b"
    # A modifier to another roll.
    r"|(?<!\d)(?<!\d )[-+]\d+ (to hit|(to |on )?sav(e|es|ing throws?))\b|(?<=save) (at )?[-+]\d+"
)
_PLAINER = {
    r"[(\[][\s,;/]*[)\]]": "",
    r"(by )?weapons?, ?(usually|typically|normally) ": "",
    r"\((\d+) attacks\)": r"(x\1)",
    r"(?<=\d) \+ \d+ ?(hp)? ?(/|per )round": " + more each round",
    r"\bor(?=by\b|\d)": "or ",
    # Attacks that were printed one to a line, as in: 2x claw (1d3) bite (1d6)
    r"(?<=[a-z] )(\([^()]*\)) (?!(or|and|plus)\b)(?=(\d+ ?x? ?)?[a-z][a-z ]*\()": r"\1, ",
    rf" and (?={_FIGURE} ({'|'.join(sorted(ELEMENTS))})\))": " + ",
    # A weapon's bonus is in the dice that follow it.
    r"\(\+\d\) ?(?=\(\d*d\d)": "",
    r"(?<![^ ])\+\d (?=[a-z][a-z -]*\(\d*d\d)": "",
    r"\bup to (?=\d)": "1 to ",
    r"^(\d+) or (\d+) (?=[a-z]{3,}s\b)": r"\1 to \2 ",
    r"\bbreath weapon": "breath",
    r"^(\d+ [a-z]+)((,| and) [\d a-z]+ (\([^()]* each\)))$": r"\1 \4\2",
    # One routine for each size, of which the first is kept.
    r"^[-\d]+ ?hd: ?([^;]*); ?[-\d]+ ?hd:.*": r"\1",
    r"^(\S+) ?\([-\d]+ ?hd\), \S+ ?\([-\d]+ ?hd\).*": r"\1",
    r"^(\d+-\d+) to \d+-\d+": r"\1",
    # So many a round, as in: 3/1 (claw/claw/bite)
    r"^(\d+)/1 (?=\([a-z])": r"\1 ",
}
# `1d4, 1d6, or 1d8` is one of three, where `1d4, 1d4, or 1d8` is two attacks or one.
_ONE = r"(\d*d\d+([-+]\d+)?|\d+-\d+|(1 )?[a-z]+(?<!s) \(\d*d\d[^(),]*\))"
_ONE_OF = re.compile(rf"(?:^|(?<=\()){_ONE}, ?(?!\1,)({_ONE}, )+or (?=[^,]*\d)")
_RANGE_AND_DICE = re.compile(r"(?<![\w-])(\d+)-(\d+) ?\(((\d+)d(\d+)([-+]\d+)?)\)")
_SOME_DICE = re.compile(r"(\d+) ?(?:-|to) ?(\d+) (d\d+)\b")
_DICE_TO_DICE = re.compile(r"(?:^|(?<=[a-z] \())((\d*)d(\d+)) ?(?:-|to) ?(\d*)d(\d+)")


def _dice_of_a_range(found: re.Match[str]) -> str:
    """`5-20 (3d6+2)` says which dice give the range."""
    low, high, number, sides, bonus = (int(found[n] or 0) for n in (1, 2, 4, 5, 6))
    return found[3] if (low, high) == (number + bonus, number * sides + bonus) else found[0]


def plainly(typed: str, notes: list[str]) -> str:
    """The cell with no figures but its counts and its damage."""
    text = _NOT_DAMAGE.sub("", tidied(typed))
    for phrase, plainer in _PLAINER.items():
        text = re.sub(phrase, plainer, text)
    text = _ONE_OF.sub(lambda found: re.sub(r",( or)? ?", " or ", found[0]), text)
    text = _RANGE_AND_DICE.sub(_dice_of_a_range, text)
    for low, high in re.findall(r"(?<![-+\dd])(\d+)-(\d+)(?![\dd])", text):
        if int(low) >= int(high):
            notes.append(f"{low}-{high} is no range, so it is a subtraction")
    for some in _SOME_DICE.finditer(text):
        if int(some[1]) < int(some[2]):
            notes.append(f"{some[0]} is a range of dice, and the fewest are used")
            text = text.replace(some[0], some[1] + some[3])
    span = _DICE_TO_DICE.search(text)
    if span and int(span[2] or 1) * int(span[3]) < int(span[4] or 1) * int(span[5]):
        notes.append(f"{span[0]} is a range of dice, and the least is used")
        text = text[: span.end(1)] + text[span.end() :]
    return text.strip() or typed
