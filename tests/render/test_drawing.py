import random
import re
from html import unescape
from urllib.parse import parse_qsl

import pytest

import whenwhy
from whenwhy.circuit.circuit import TRUE
from whenwhy.render.blocks import explorer_address, linked, links, named, plain
from whenwhy.render.html import inline
from whenwhy.render.markdown import to_markdown
from whenwhy.render.voice import lead


def paths(drawing, parent, arc):
    """The labels along each way from an arc to the end."""
    own = drawing.labels(parent, arc)
    if arc.child == TRUE:
        return [own]
    return [own + rest for child in drawing.graph.nodes[arc.child].arcs for rest in paths(drawing, arc.child, child)]


def is_true(text, row):
    if text.endswith(", or it is missing"):
        fact = text.partition(",")[0]
        return row[fact.removeprefix("not ").split()[0]] is None or is_true(fact, row)
    match text.split():
        case ["do", action]:
            return row["action"] == action
        case [name, "is", *denial, "missing"]:
            return (row[name] is None) != bool(denial)
        case [name, "<" | ">=" as sign, number]:
            return row[name] is not None and (row[name] < float(number)) == (sign == "<")
        case [name, "=" | "!=" as sign, value]:
            return row[name] is not None and (row[name] == value) == (sign == "=")
        case [*denial, name]:
            return row[name] is (not denial)


@pytest.mark.parametrize("seed", range(6))
def test_the_paths_say_of_each_step_only_what_is_true(seed):
    rng, rows = random.Random(seed), []
    for _ in range(150):
        row = {"speed": rng.randrange(6), "wet": rng.random() < 0.5, "road": rng.choice(["mud", "ice", "tar"])}
        row["action"] = "slow" if row["speed"] >= 3 and row["wet"] else "on"
        rows.append(row | {name: None for name in ("speed", "wet", "road") if rng.random() < 0.2})
    drawing = whenwhy.load(rows).condition().drawing
    said = [[plain(label.text) for label in path] for path in paths(drawing, None, drawing.root)]
    fits = [[all(is_true(text, row) for text in path) for path in said] for row in rows]
    assert any("speed is missing" in path for path in said)
    assert all(map(any, fits)), "a step has no path"
    assert all(map(any, zip(*fits, strict=True))), "a path has no step"


def test_long_names_wrap_and_a_long_box_opens():
    names = [f"{'a_rather_long_name_' * 5}{end}" for end in range(7)]
    drawing = whenwhy.load([(set(names), "go"), (set(), "stay")]).condition(true=["go"]).drawing
    folded = drawing.diagram(set(), {}).svg()
    assert "and 5 more" in folded
    opened = drawing.diagram(set(), {re.search('data-fold="(.*?)"', folded)[1]: True})
    text = unescape(re.sub(r"<.*?>|\u00a0", "", opened.svg()))
    assert all(name in text for name in names)
    assert opened.width < 250


def test_a_drawing_is_folded_until_it_fits(tireworld):
    drawing = tireworld.condition().drawing
    small, large = (drawing.diagram(drawing.fitting(*room), {}) for room in ((600, 300), (2000, 2000)))
    assert small.width <= 600 < large.width
    assert small.height <= 300


def test_links_are_followed_only_where_they_lead_somewhere():
    rule = linked(f"{named('a&b')} < 3", explorer_address(true="a&b < 3"))
    text = f"When {rule}, see {linked('this', '#this')}."
    assert plain(text) == "When a&b < 3, see this."
    assert to_markdown([lead(text)]) == "**When `a&b` \\< 3, see [this](#this).**"
    assert (inline(text).count("<a "), inline(text, is_live=True).count("<a ")) == (1, 2)
    assert [parse_qsl(address[1:]) for _, address in links(rule) if address] == [[("true", "a&b < 3")]]


def test_a_name_cannot_forge_a_link():
    assert "<a" not in inline(named("\x03click\x04#x\x05"), is_live=True)
