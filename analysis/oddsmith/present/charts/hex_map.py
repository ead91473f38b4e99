"""A grenade on the map: where it lands, and what it does to whoever stands in each hex."""

import math
from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from oddsmith.present.charts import heat, style
from oddsmith.present.charts.style import Chart
from oddsmith.present.charts.words import Measure, Row, joined, sentence, spoken
from oddsmith.rules.grenade import Grenade, is_vulnerable
from oddsmith.rules.hexes import CENTRE, Hex, hexes_away

_CHANCE, _DAMAGE = Measure("", True), Measure("", False)
_ANGLES = np.radians(np.arange(30, 390, 60))
_CORNERS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) / math.sqrt(3)
_OUTLINES = {"thrower": (style.INK, "-"), "friend": (style.INK, ":"), "foe": (style.ORANGE, "-")}


def centre_of(place: Hex) -> tuple[float, float]:
    q, r = place
    return q + r / 2, -r * math.sqrt(3) / 2


def hex_chart(rule: Grenade, rows: list[Row]) -> Chart:
    odds = rule.hex_odds()
    reach = max(hexes_away(*place) for place in odds)
    crowds = Counter(
        (creature.hex, creature.side)
        for creature in rule.formation.creatures
        if hexes_away(*creature.hex) <= reach
    ) + Counter([(rule.thrower, "thrower")])
    found = {row["outcome"]: row for row in rows}
    harmed = {"foe": "foes", "friend": "friends", "thrower": "the thrower"}
    if not any(creature.side == "friend" for creature in rule.formation.creatures):
        del harmed["friend"]
    harms = [f"{_DAMAGE.mean(found[f'{side}_damage'])} to {whom}" for side, whom in harmed.items()]
    title = sentence(
        f"{spoken(rule.kind)} lands on target {_CHANCE.mean(found['on_target'])} of the time. "
        f"Its mean damage is {joined(harms)}"
    )
    places = sorted({*odds, *(place for place, _ in crowds)})
    holy = {rule.thrower, *(creature.hex for creature in rule.formation.creatures)}
    holy -= {creature.hex for creature in rule.formation.creatures if creature.unholy}
    spares_some = not is_vulnerable(rule.book, rule, unholy=False)
    immune = holy if spares_some else set()
    centres = np.array([centre_of(place) for place in places])
    (left, bottom), (right, top) = centres.min(0) - 0.65, centres.max(0) + 0.65

    def draw(ax: Axes) -> None:
        damages = [odds.get(place, (0, 0))[1] * (place not in immune) for place in places]
        shades = heat.shading(damages)
        cells = PolyCollection(
            list(centres[:, None] + _CORNERS),
            cmap=shades.cmap,
            norm=shades.norm,
            edgecolor=style.PALE,
        )
        cells.set_array(damages)
        ax.add_collection(cells)
        key = {}
        for side, (colour, dash) in _OUTLINES.items():
            if held := [centre_of(place) for place, own in crowds if own == side]:
                shapes = np.array(held)[:, None] + _CORNERS * (0.82 if side == "foe" else 0.93)
                look = {"facecolor": "none", "edgecolor": colour, "linestyle": dash, "linewidth": 2}
                ax.add_collection(PolyCollection(list(shapes), **look))  # type: ignore[arg-type]
                key[side] = Patch(**look)  # type: ignore[arg-type]
        width, height = style.inches(ax)
        points = min(style.SMALL, 72 * min(width / (right - left), height / (top - bottom)) / 5.4)
        for place, (x, y), damage in zip(places, centres, damages, strict=True):
            chance = odds.get(place, (0, 0))[0]
            lines = [
                "target" * (place == CENTRE),
                "immune" * (place in immune),
                f"{damage:.{1 if damage >= 10 else 2}f}"
                if damage >= 0.005
                else "<0.01" * (damage > 0),
                f"({_CHANCE.number(chance)})" * (chance > 0),
            ]
            if points >= 4.5:
                text, ink = "\n".join(filter(None, lines)), heat.ink_on(shades, damage)
                ax.text(x, y, text, ha="center", va="center", size=points, c=ink, in_layout=False)
        ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        ax.set_axis_off()
        style.key_above(ax, list(key.values()), list(key))
        victim = "an unholy creature" if spares_some else "a creature"
        heat.shade_key(ax, shades, f"mean damage to {victim} in the hex (hit points)")

    note = "In brackets, the chance of landing in the hex."
    note += " Only the unholy are harmed: an empty hex shows what one would take." * spares_some
    note += " The map is exact." * (rows[0]["method"] != "exact")
    return Chart(title, draw, style.FRAME + min(4.8, 6 * (top - bottom) / (right - left)), note)
