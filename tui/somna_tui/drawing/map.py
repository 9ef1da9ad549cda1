"""Draw a neighbourhood: edges that lead in stand above the centre, and all others below it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textual.content import Content

from somna import Memory
from somna.api.results import Hub, Link, Neighbour, NeighboursResult
from somna_tui.drawing import code
from somna_tui.drawing.lines import (
    ACCENT,
    BAD,
    FAINT,
    MUTED,
    SECONDARY,
    Drawing,
    joined,
    one_line,
    pad,
    text,
    wrapped,
)
from somna_tui.drawing.memories import label
from somna_tui.drawing.rows import Row, caption, line_row, remark

CENTRE_LINES = 3
MOST_SECOND_HOPS = 3
HUBS = {"code": "about", "entity": "names", "session": "learned in", "theme": "in theme"}
HUB_SHAPES = {"entity": "@", "session": "◌", "theme": "✱"}
_LABEL_CELLS = 15


class Node(NamedTuple):
    """A memory's id, or else a place in the code."""

    name: str
    is_code: bool = False


class Branch(NamedTuple):
    wire: Content
    node: Node | None
    label: Content
    twigs: Sequence["Branch"] = ()


def around_memory(
    near: NeighboursResult, further: dict[str, list[Neighbour]]
) -> Iterator[Row[Node]]:
    centre = near.memory
    seen = {centre.id, *(each.memory.id for each in near.neighbours)}
    inward: list[Branch] = []
    outward: list[Branch] = []
    for neighbour in near.neighbours:
        link, memory = neighbour.link, neighbour.memory
        beyond = [each for each in further.get(memory.id, ()) if each.memory.id not in seen]
        seen.update(each.memory.id for each in beyond[:MOST_SECOND_HOPS])
        twigs = [_edge(each, memory.id, 0) for each in beyond[:MOST_SECOND_HOPS]]
        branch = _edge(neighbour, centre.id, _LABEL_CELLS)._replace(twigs=twigs)
        (inward if leads_to(link, centre.id) else outward).append(branch)
    outward += map(_hub, near.hubs)
    return _rows(Node(centre.id), label(centre), inward, outward)


def around_code(place: str, memories: Sequence[Memory]) -> Iterator[Row[Node]]:
    wire = _wire("about", _LABEL_CELLS, "┄", "◀", "┄", MUTED)
    inward = [Branch(wire, Node(memory.id), label(memory)) for memory in memories]
    centre = one_line(f"{code.SYMBOL} {place}", SECONDARY)
    return _rows(Node(place, is_code=True), centre, inward, [])


def leads_to(link: Link, memory_id: str) -> bool:
    return link.target == memory_id and link.directed


def _edge(neighbour: Neighbour, near: str, cells: int) -> Branch:
    link = neighbour.link
    stroke = "┄" if link.inferred else "─"
    start = "◀" if leads_to(link, near) else stroke
    end = "▶" if leads_to(link, neighbour.memory.id) else stroke
    style = BAD if link.relation == "conflicts_with" else MUTED
    wire = _wire(link.relation.replace("_", " "), cells, stroke, start, end, style)
    return Branch(wire, Node(neighbour.memory.id), label(neighbour.memory))


def _hub(hub: Hub) -> Branch:
    wire = _wire(HUBS.get(hub.via, hub.via), _LABEL_CELLS, "┄", "┄", "┄", MUTED)
    twigs = [Branch(text("┄ ", FAINT), Node(memory.id), label(memory)) for memory in hub.memories]
    if hub.anchor:
        return Branch(wire, Node(hub.name, is_code=True), code.place(hub.anchor), twigs)
    name = one_line(f"{HUB_SHAPES.get(hub.via, '·')} {hub.name}", ACCENT)
    return Branch(wire, None, name, twigs)


def _wire(name: str, cells: int, stroke: str, start: str, end: str, style: str) -> Content:
    words = one_line(name, style).truncate(24, ellipsis=True)
    tail = stroke * max(cells - words.cell_length, 1)
    return joined(text(f"{start} ", FAINT), words, text(f" {tail[1:]}{end} ", FAINT))


def _rows(
    centre: Node, name: Content, inward: Sequence[Branch], outward: Sequence[Branch]
) -> Iterator[Row[Node]]:
    for place, branch in enumerate(inward):
        yield from _branch(branch, "├" if place else "╭", "│", f"in {place}")
    yield Row("centre", centre, Drawing(lambda w: _box(name, w, bool(inward), bool(outward))))
    for place, branch in enumerate(outward, 1):
        is_last = place == len(outward)
        yield from _branch(branch, "╰" if is_last else "├", " " if is_last else "│", f"out {place}")
    if not inward and not outward:
        yield remark("Nothing leads on from here. l links it.")


def _branch(branch: Branch, joint: str, trunk: str, key: str) -> Iterator[Row[Node]]:
    lead = text(f"  {joint}", FAINT) + branch.wire
    yield _row(key, branch.node, lead + branch.label)
    margin = f"  {trunk}".ljust(lead.cell_length)
    for place, twig in enumerate(branch.twigs, 1):
        corner = text(margin + ("╰" if place == len(branch.twigs) else "├"), FAINT)
        yield _row(f"{key} {place}", twig.node, corner + twig.wire + twig.label)


def _row(key: str, node: Node | None, line: Content) -> Row[Node]:
    return line_row(f"{key} {node.name}", node, line) if node else caption(lambda width: [line])


def _box(name: Content, width: int, has_above: bool, has_below: bool) -> Iterator[Content]:
    lines = list(wrapped(name.stylize_before("bold"), width - 4))[:CENTRE_LINES]
    inner, edge = max(line.cell_length for line in lines), "$text-primary"
    yield text(f"╭─{'┴' if has_above else '─'}{'─' * inner}╮", edge)
    yield from (text("│ ", edge) + pad(line, inner) + text(" │", edge) for line in lines)
    yield text(f"╰─{'┬' if has_below else '─'}{'─' * inner}╯", edge)
