from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from verify.report.graph import BOX_HEIGHT, draw_graph


def draw(grounds):
    return draw_graph(grounds, {node: 3 + 7 * node % 20 for node in grounds})


def links_of(drawings):
    return {(link.ground, link.node) for drawing in drawings for link in drawing.links}


def reachable(links, size):
    matrix = np.zeros((size, size))
    for ground, node in links:
        matrix[ground, node] = 1
    return np.isfinite(shortest_path(matrix))


@st.composite
def graphs(draw_value, circles=False):
    size = draw_value(st.integers(1, 14))
    names = draw_value(st.permutations(range(size)))
    pairs = draw_value(st.sets(st.tuples(*[st.integers(0, size - 1)] * 2), max_size=25))
    links = {(names[low], names[high]) for low, high in pairs if circles or low < high}
    return {node: [g for g, n in sorted(links) if n == node] for node in range(size)}


def test_implied_links_and_lone_nodes_are_left_out():
    drawings = draw({0: [], 1: [0], 2: [0, 1], 3: [], 4: [5], 5: []})
    assert [[box.node for box in drawing.boxes] for drawing in drawings] == [[0, 1, 2], [4, 5]]
    assert links_of(drawings) == {(0, 1), (1, 2), (5, 4)}


@given(graphs())
def test_the_drawing_says_exactly_what_rests_on_what(grounds):
    truth = reachable([(g, node) for node in grounds for g in grounds[node]], len(grounds))
    drawings = draw(grounds)
    assert (reachable(links_of(drawings), len(grounds)) == truth).all()
    for box in (box for drawing in drawings for box in drawing.boxes):
        assert set(box.needed_by) == set(np.flatnonzero(truth[box.node]))


@given(graphs(circles=True))
def test_boxes_lie_apart_and_links_run_left_to_right(grounds):
    for drawing in draw(grounds):
        boxes = {box.node: box for box in drawing.boxes}
        for box in drawing.boxes:
            assert 0 <= box.x <= drawing.width - box.width
            assert BOX_HEIGHT / 2 <= box.y <= drawing.height - BOX_HEIGHT / 2
        for one, other in combinations(drawing.boxes, 2):
            apart = one.x + one.width < other.x or other.x + other.width < one.x
            assert apart or abs(one.y - other.y) > BOX_HEIGHT
        for link in drawing.links:
            start, end = boxes[link.ground], boxes[link.node]
            assert link.ground in grounds[link.node]
            assert start.x + start.width < end.x
            assert link.path.startswith(f"M{start.x + start.width} {start.y}H")
            assert link.path.endswith(f" {end.x} {end.y}")
