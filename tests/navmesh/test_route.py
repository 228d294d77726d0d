import heapq
import itertools
import math
import re

import numpy as np
import pytest

from engine.navmesh.funnel import LEFT, RIGHT, Funnel, Waypoint
from engine.navmesh.reader import read_navmesh
from engine.navmesh.route import Router
from tests.support.navmeshes import plan, with_bridge


@pytest.fixture
def router(tmp_path):
    return lambda draft, avoid=(): Router(read_navmesh(draft.save(tmp_path)), avoid)


def walk(router, start, end):
    return router.route(router.locate(start), router.locate(end))


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ((0.3, 0, 0.6), (11.2, 0, 7.9)),
        ((0, 0, 0), (12, 0, 12)),
        ((12, 0, 0), (0, 0, 12)),
        ((0, 0, 5), (12, 0, 5)),
        ((0, 0, 0), (12, 0, 0)),
        ((3, 0, 3), (3, 0, 3)),
        ((0.7, 0, 0.1), (0.9, 0, 0.2)),
    ],
)
def test_open_ground_gives_a_straight_line(router, start, end):
    route = walk(router(plan(["g" * 12] * 12)), start, end)
    assert route.points.tolist() == [list(start), list(end)]
    assert route.length == pytest.approx(math.dist(start, end))


def test_the_route_hugs_the_corners_of_an_obstacle(router):
    route = walk(router(plan("g.g g.g ggg")), (0.5, 0, 0.5), (2.5, 0, 0.5))
    assert route.points.tolist() == [[0.5, 0, 0.5], [1, 0, 2], [2, 0, 2], [2.5, 0, 0.5]]


def test_over_a_ridge_it_stays_on_the_surface_and_is_straight_when_unfolded(router):
    roof = plan(["g" * 8] * 6, lambda x, z: (x, 3 - 0.75 * abs(x - 4), z))
    route = walk(router(roof), (0, 0, 0.5), (8, 0, 5.5))
    assert route.points == pytest.approx(np.array([(0, 0, 0.5), (4, 3, 3), (8, 0, 5.5)]), abs=1e-5)
    assert route.length == pytest.approx(math.hypot(10, 5))


def test_it_goes_round_a_spike_rather_than_over_it(router):
    spike = plan(["g" * 8] * 8, lambda x, z: (x, 20 * (x == z == 4), z))
    route = walk(router(spike), (0.5, 0, 4), (7.5, 0, 4))
    assert route.length < 7.6
    assert route.points[:, 1].max() < 0.5


def test_the_deck_above_is_reached_by_the_ramp(router):
    bridge = router(with_bridge())
    route = walk(bridge, (1, 0.3, 2.5), (1, 2.3, 2.5))
    assert route.points[:, :2] == pytest.approx(np.array([(1, 0), (8, 0), (9, 1), (6, 2), (1, 2)]), abs=1e-5)
    assert route.length == pytest.approx(7 + math.sqrt(2) + math.sqrt(10) + 5)
    assert len(walk(bridge, (1, 0, 0.5), (1, 0, 5.5)).points) == 2


def test_points_drop_straight_down_or_go_to_a_much_nearer_edge(router):
    assert router(plan("gg", lambda x, z: (x, x, z))).locate((1, 1.5, 0.5)).position == pytest.approx((1, 1, 0.5))
    bridge = router(with_bridge())
    assert bridge.locate((1, 2, 3.1)).position == pytest.approx((1, 2, 3))
    assert bridge.locate((-5, 0, -5)).position == pytest.approx((0, 0, 0))


def test_avoided_materials(router):
    ford = plan("gwg gdg ggg")
    ends = (0.5, 0, 0.5), (2.5, 0, 0.5)
    assert walk(router(ford), *ends).length == pytest.approx(2)
    assert walk(router(ford, ["water"]), *ends).length == pytest.approx(1 + math.sqrt(2))
    assert walk(router(ford, ["water", "deepwater"]), *ends).length == pytest.approx(1 + math.sqrt(10))


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ("g.gg", r"start is on island 2 .* end on island 1"),
        ("gg.. ..gg", "island 1 .* island 2"),
        ("gwwg", "crosses water"),
        ("gllg", "crosses ladder"),
        ("gggw", "end is on water"),
    ],
)
def test_no_route_says_why(router, rows, reason):
    blocked = router(plan(rows), ["water"])
    places = blocked.locate((0.5, 0, 0.5)), blocked.locate((3.5, 0, 0.9))
    assert blocked.route(*places) is None
    assert re.search(reason, blocked.why_no_route(*places))


def crosses_a_block(start, end, blocks):
    """Whether a segment enters any of the (low x, low z, high x, high z) rectangles."""
    step = np.where(end == start, 1e-30, end - start)
    limits = np.stack([blocks[:, :2] + 1e-4 - start, blocks[:, 2:] - 1e-4 - start]) / step
    return bool((limits.min(axis=0).max(axis=1).clip(0) < limits.max(axis=0).min(axis=1).clip(None, 1)).any())


def shortest_by_sight_lines(start, end, blocks):
    nodes = [start, end, *(block[[x, z]] for block in blocks for x in (0, 2) for z in (1, 3))]
    queue, done = [(0, 0)], set()
    while (entry := heapq.heappop(queue))[1] != 1:
        distance, node = entry
        if node not in done:
            done.add(node)
            for other in set(range(len(nodes))) - done:
                if not crosses_a_block(nodes[node], nodes[other], blocks):
                    heapq.heappush(queue, (distance + math.dist(nodes[node], nodes[other]), other))
    return entry[0]


@pytest.mark.parametrize("seed", range(6))
def test_routes_among_buildings_match_the_true_shortest(router, seed):
    random = np.random.default_rng(seed)
    lows = np.array(list(itertools.product((1, 6, 11), repeat=2))) + random.integers(0, 2, (9, 2))
    blocks = np.hstack([lows, lows + random.integers(1, 4, (9, 2))])
    cells = np.full((16, 16), "g")
    for x0, z0, x1, z1 in blocks:
        cells[z0:z1, x0:x1] = "."
    town = router(plan(cells.tolist()))
    for _ in range(4):
        start, end = random.uniform((0, 0), (16, 1)), random.uniform((0, 15), (16, 16))
        route = walk(town, np.insert(start, 1, 0), np.insert(end, 1, 0))
        assert not any(crosses_a_block(a, b, blocks) for a, b in itertools.pairwise(route.points[:, ::2]))
        assert route.length == pytest.approx(shortest_by_sight_lines(start, end, blocks), rel=0.005)


def test_slivers_twins_and_fins_do_not_stop_a_route(router):
    draft = plan("gg")
    draft.face((2, 0, 0), (2, 0, 1), (2, 0, 0.5))
    draft.face((2, 0, 0), (2, 0, 0.5), (4, 0, 0.25))
    draft.face((1, 0, 0), (1, 0, 1), (1, 1, 0.5))
    draft.faces += [draft.faces[2], ("ground", (2, 2, 3))]
    assert walk(router(draft), (0.1, 0, 0.25), (3, 0, 0.25)).length == pytest.approx(2.9)
    assert walk(router(draft), (0.1, 0, 0.5), (1, 0.5, 0.5)).length == pytest.approx(1.4)


@pytest.mark.parametrize("seed", range(3))
def test_on_uneven_ground_of_long_thin_faces_a_route_is_as_long_as_its_reverse(router, seed):
    random = np.random.default_rng(seed)
    xs, zs = random.choice([0.3, 1, 5], (2, 15)).cumsum(axis=1)
    jitter = random.uniform(-0.07, 0.07, (15, 15, 3))
    cells = np.where(random.random((14, 14)) < 0.12, ".", "g").tolist()
    draft = plan(cells, lambda x, z: jitter[x, z] + (xs[x], 0, zs[z]))
    field = router(draft)
    for start, end in random.choice([v for v in draft.vertices if field.locate(v).island == 1], (12, 2)):
        there, back = walk(field, start, end), walk(field, end, start)
        assert there.length == pytest.approx(back.length, rel=0.005)
        assert max(field.locate((a + b) / 2).distance for a, b in itertools.pairwise(there.points)) < 1e-4


def test_the_middle_of_an_edge_that_ends_at_the_apex_is_reached_directly():
    for angle in np.linspace(0.1, 6, 50):
        start, end = 3.3 + 7.1j, 3.3 + 7.1j + 5 * complex(math.cos(angle), math.sin(angle))
        for side in (LEFT, RIGHT):
            funnel = Funnel(Waypoint(start, 0, None)).extended(side, end)
            assert funnel.reach((start + end) / 2).distance == pytest.approx(2.5)


def test_a_long_search_that_hurries_still_ends_taut(router, monkeypatch):
    monkeypatch.setattr("engine.navmesh.corridor._EDGES_SEARCHED_WITH_CARE", 3)
    route = walk(router(plan(["g" * 30] * 30)), (0.3, 0, 29.6), (29.2, 0, 11.9))
    assert len(route.points) == 2
