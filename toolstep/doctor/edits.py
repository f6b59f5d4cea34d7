"""Changes to a JSON document, as data, so that a rule can propose one without making it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from toolstep.core.wire import Json

Path = tuple[str | int, ...]


@dataclass(frozen=True, slots=True)
class Edit:
    path: Path
    action: Literal["put", "drop", "insert"]
    value: object = None


def put(path: Path, value: object) -> Edit:
    return Edit(path, "put", value)


def drop(path: Path) -> Edit:
    return Edit(path, "drop")


def insert(path: Path, value: object) -> Edit:
    return Edit(path, "insert", value)


def pointer(path: Path) -> str:
    return "".join(f"/{str(key).replace('~', '~0').replace('/', '~1')}" for key in path)


def value_at(document: Any, path: Path) -> Any:
    for key in path:
        document = document[key]
    return document


def apply(document: Json, edits: Iterable[Edit]) -> None:
    """Make edits whose paths all refer to the document as it is now."""
    changed = set()
    # Going backwards keeps the earlier indexes valid.
    for edit in reversed(sorted(edits, key=lambda edit: (edit.path, edit.action != "insert"))):
        parent, key = value_at(document, edit.path[:-1]), edit.path[-1]
        if edit.action == "insert":
            parent.insert(key, edit.value)
        elif edit.path not in changed:
            changed.add(edit.path)
            if edit.action == "put":
                parent[key] = edit.value
            else:
                del parent[key]
