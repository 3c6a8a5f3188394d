"""schema.org data, whichever syntax carried it, with its @id references resolved."""

from collections.abc import Iterator
from typing import Any

from crawlbeat.extraction.reading.values import markup_text
from crawlbeat.extraction.visible.elements import Budget

Node = dict[str, Any]  # property names are in lower case, since shops spell them in any case


_NOT_REREAD = frozenset({"description", "review", "hasvariant"})


class DisplayText(str):
    """Text that was written for people: in it, "1.299" is more than a thousand."""

    __slots__ = ()


class Graph:
    def __init__(self, source: str) -> None:
        self.source = source
        self.roots: list[Node] = []
        self._by_id: dict[str, Node] = {}
        # References let a small page name one large node many times over.
        self._budget = Budget(200_000)
        self._weights: dict[int, int] = {}

    def add_json(self, value: Any) -> None:
        self.roots += _nodes(self._lowered(value))

    @property
    def top_level(self) -> list[Node]:
        return [*self.roots, *(node for root in self.roots for node in _nodes(root.get("@graph")))]

    def _lowered(self, value: Any) -> Any:
        """Recursion is safe here: `parse_json` limits the depth."""
        if type(value) is list:
            return [self._lowered(entry) for entry in value]
        if type(value) is not dict:
            return value
        node = {
            key.lower().removeprefix("schema:"): entry
            if type(entry) is str
            else self._lowered(entry)
            for key, entry in value.items()
        }
        name = node.get("@id")
        if type(name) is str and not _is_reference(node):
            self._by_id.setdefault(name, node)
        return node

    def linked(self, node: Node, key: str) -> list[Node]:
        """The nodes that a property holds or refers to."""
        value = node.get(key)
        if value is None:
            return []
        entries = value if type(value) is list else [value]
        found = []
        for entry in entries:
            if type(entry) is str and entry in self._by_id:
                found.append(self.reused(self._by_id[entry]))
            else:
                found += [self._resolved(one) for one in _nodes(entry)]
        self._budget.require(max(len(entries), len(found)))
        return found

    def _resolved(self, node: Node) -> Node:
        name = node.get("@id")
        if type(name) is str and _is_reference(node) and name in self._by_id:
            return self.reused(self._by_id[name])
        return node

    def reused(self, node: Node) -> Node:
        """Returns the node, and charges the budget for reading it again."""
        if id(node) not in self._weights:
            self._weights[id(node)] = _weight(node) if self.source == "json-ld" else 1
        self._budget.require(self._weights[id(node)])
        return node

    def text(self, node: Node, *keys: str) -> str | None:
        """The first of these properties as text; of a nested node, its name or address."""
        for key in keys:
            if key not in node:
                continue
            value = scalar(node, key)
            if type(value) is dict:
                inner = self._resolved(value)
                value = (
                    scalar(inner, "contenturl", "url") if key == "image" else scalar(inner, "name")
                )
            if text := markup_text(value):
                return text
        return None


def scalar(node: Node, *keys: str) -> Any:
    """The first value that any of these properties has."""
    for key in keys:
        value = node.get(key)
        if type(value) is list:
            value = next((entry for entry in value[:10] if entry not in (None, "")), None)
        if type(value) is dict and "@value" in value:
            value = value["@value"]
        if value is not None and value != "":
            return value
    return None


def types(node: Node) -> set[str]:
    value = node.get("@type") or node.get("type")
    names = value[:10] if type(value) is list else value[:300].split() if type(value) is str else []
    return {term(name) for name in names}


def term(value: object) -> str:
    """A schema.org name without its prefix, in lower case."""
    if isinstance(value, dict):
        value = value.get("@id")
    if not isinstance(value, str):
        return ""
    return value[-100:].rstrip("/").rpartition("/")[2].rpartition(":")[2].lower()


def _weight(value: Any) -> int:
    if type(value) is dict:
        return 1 + sum(_weight(entry) for key, entry in value.items() if key not in _NOT_REREAD)
    if type(value) is list:
        return len(value) // 5 + sum(map(_weight, value))
    return len(value) // 100 if type(value) is str else 0


def _is_reference(node: Node) -> bool:
    return len(node) <= 1 + ("@type" in node)


def _nodes(value: Any) -> Iterator[Node]:
    if type(value) is dict:
        yield value
    elif type(value) is list:
        for entry in value:
            yield from _nodes(entry)
