import math

import pytest

from oddsmith.rules.hexes import CENTRE, HEADINGS, hexes_away, nearest_heading, ring


def angle(place):
    q, r = place
    return math.atan2(r * math.sqrt(3) / 2, q + r / 2) % math.tau


@pytest.mark.parametrize("radius", [1, 2, 5])
def test_a_ring_holds_every_hex_at_its_distance_in_clockwise_order(radius):
    span = range(-radius, radius + 1)
    wanted = [(q, r) for q in span for r in span if max(abs(q), abs(r), abs(q + r)) == radius]
    assert list(ring(radius)) == sorted(wanted, key=angle)
    assert {hexes_away(*place) for place in wanted} == {radius}


def test_the_nearest_heading_is_within_thirty_degrees_of_the_line():
    for place in ring(5):
        turn = angle(place) - angle(HEADINGS[nearest_heading(CENTRE, place)])
        assert math.cos(turn) > math.cos(math.radians(30))


@pytest.mark.parametrize(
    ("end", "heading"), [((2, -1), 0), ((1, 1), 0), ((1, -2), 1), ((-1, 2), 5), ((0, 0), 0)]
)
def test_a_tie_goes_to_the_heading_nearer_the_line_of_throw(end, heading):
    assert nearest_heading(CENTRE, end) == heading
