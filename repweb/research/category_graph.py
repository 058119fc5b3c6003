"""The 2017 paper's Figure 4: one dimension's categories as a graph, coloured by score."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from django.utils.text import Truncator

from classifier.papers.ranking import CategoryRanking, Order, RankedCategory
from classifier.papers.taxonomy import row_of
from classifier.wikipedia import Wiki

SUBCATEGORY, SHARED_TWEETS = "subcategory", "shared tweets"
# The paper's scale: white for low, green for moderate, red for high.
_SCALE = np.array([(255, 255, 255), (74, 168, 108), (200, 55, 45)])
_NEIGHBOURS = 2
_COLUMNS = 4


@dataclass(frozen=True)
class CategoryGraph:
    categories: Sequence[RankedCategory]
    levels: np.ndarray  # each category's score, from 0 to 1
    edges: dict[tuple[int, int], tuple[str, float]]  # their kind and weight

    def colour(self, node: int) -> list[int]:
        return [round(np.interp(self.levels[node], [0, 0.5, 1], channel)) for channel in _SCALE.T]

    def positions(self) -> np.ndarray:
        """Places on a staggered grid, so that no labels collide, with joined nodes close."""
        from scipy.optimize import quadratic_assignment  # slow to import

        nodes = len(self.categories)
        columns = max(_COLUMNS, math.isqrt(nodes) - 1)
        row, column = np.divmod(np.arange(nodes), columns)
        places = np.column_stack([column + row % 2 / 2, -0.6 * (row + column % 2 / 4)])
        pull = 0.2 * np.outer(self.levels, self.levels)  # draws the strongest to the middle
        for ends in self.edges:
            pull[ends] += 1
        distances = np.square(places[:, None] - places[None]).sum(axis=2)
        return places[quadratic_assignment(pull + pull.T, distances).col_ind]


def category_graph(
    ranking: CategoryRanking,
    categories: Sequence[RankedCategory],
    dimension: str,
    order: Order,
    wiki: Wiki,
) -> CategoryGraph:
    """Joins each category to its subcategories, and to those it shares most tweets with."""
    titles = [category.title for category in categories]
    shared = ranking.shared_tweets(titles, dimension)
    np.fill_diagonal(shared, 0)
    edges = {}
    for node, tweets in enumerate(shared):
        for other in np.argsort(-tweets, kind="stable")[:_NEIGHBOURS].tolist():
            if tweets[other]:
                edges[min(node, other), max(node, other)] = (SHARED_TWEETS, float(tweets[other]))
    numbers = [wiki.category_for_title(title) for title in titles]
    children = [() if n is None else set(row_of(wiki.subcategories, n).tolist()) for n in numbers]
    for parent, child in permutations(range(len(titles)), 2):
        if numbers[child] in children[parent]:
            edges.pop((child, parent), None)
            edges[parent, child] = (SUBCATEGORY, max(float(shared[parent, child]), 1))
    # Scores fall away steeply; their roots keep the middle of the scale in use.
    roots = np.sqrt([max(category.score(order), 0) for category in categories])
    levels = (roots - roots.min()) / np.ptp(roots) if np.ptp(roots) else np.ones(len(roots))
    return CategoryGraph(categories, levels, edges)


def figure(graph: CategoryGraph, link: Callable[[str], str]) -> dict[str, Any]:
    places = graph.positions()
    traces: list[dict[str, Any]] = []
    for kind, line in (
        (SHARED_TWEETS, {"color": "#c5cad6", "width": 1, "dash": "dot"}),
        (SUBCATEGORY, {"color": "#9aa3b2", "width": 1.5}),
    ):
        ends = [pair for pair, (own, _) in graph.edges.items() if own == kind]
        x, y = (
            [v for a, b in ends for v in (axis[a], axis[b], None)] for axis in places.T.tolist()
        )
        traces.append({"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip"})
    most = max(category.tweets for category in graph.categories)
    traces.append(
        {
            "x": places[:, 0].tolist(),
            "y": places[:, 1].tolist(),
            "mode": "markers+text",
            "text": [Truncator(each.title).chars(26) for each in graph.categories],
            "textposition": "bottom center",
            "textfont": {"color": "#1a2033", "shadow": "auto"},
            "cliponaxis": False,
            "marker": {
                "size": [14 + 26 * math.sqrt(each.tweets / most) for each in graph.categories],
                "color": ["rgb({},{},{})".format(*graph.colour(n)) for n in range(len(places))],
                "line": {"color": "#5a6378", "width": 1},
                "opacity": 1,
            },
            "customdata": [[c.title, c.tweets, ", ".join(c.phrases)] for c in graph.categories],
            "hovertemplate": "<b>%{customdata[0]}</b><br>%{customdata[1]} tweets: "
            "%{customdata[2]}<extra></extra>",
            "links": [link(category.title) for category in graph.categories],
        }
    )
    low, high = (places - np.array([0.55, 0.35])).min(0), (places + np.array([0.55, 0.25])).max(0)
    xaxis, yaxis = ({"visible": False, "range": span} for span in np.c_[low, high].tolist())
    return {"data": traces, "layout": {"showlegend": False, "xaxis": xaxis, "yaxis": yaxis}}


def gexf(graph: CategoryGraph) -> bytes:
    """The graph for Gephi, with every score as an attribute."""
    attributes = {
        "tweets": "integer",
        "votes": "integer",
        "associativity": "double",
        "entropy": "double",
        "relative": "double",
        "strength": "double",
    }
    namespace = "http://www.gexf.net/1.2draft"
    root = Element("gexf", {"xmlns": namespace, "xmlns:viz": f"{namespace}/viz", "version": "1.2"})
    body = SubElement(root, "graph", defaultedgetype="undirected", mode="static")
    declared = SubElement(body, "attributes", {"class": "node"})
    for name, kind in attributes.items():
        SubElement(declared, "attribute", id=name, title=name, type=kind)
    nodes, edges = SubElement(body, "nodes"), SubElement(body, "edges")
    for number, (x, y) in enumerate((200 * graph.positions()).tolist()):
        category = graph.categories[number]
        node = SubElement(nodes, "node", id=str(number), label=category.title)
        values = SubElement(node, "attvalues")
        for name in attributes:
            SubElement(values, "attvalue", {"for": name, "value": str(getattr(category, name))})
        SubElement(node, "viz:color", dict(zip("rgb", map(str, graph.colour(number)), strict=True)))
        SubElement(node, "viz:position", x=str(x), y=str(y), z="0")
        SubElement(node, "viz:size", value=str(10 + 30 * graph.levels[number]))
    for number, ((source, target), (kind, weight)) in enumerate(graph.edges.items()):
        fields = {"id": number, "source": source, "target": target, "label": kind, "weight": weight}
        SubElement(edges, "edge", {name: str(value) for name, value in fields.items()})
    return tostring(root, encoding="utf-8", xml_declaration=True)
