"""A page's state, and the one way to tie a widget to it.

Each page has one dataclass, defined in a module under `ui/`, with a default for every field:

    @dataclass
    class LabState:
        code: str = ""
        strict: bool = False
        style: str = "plain"
        picked: list[str] = field(default_factory=list)

    state = state_of(LabState)

`state_of` gives the same object on every page and after a refresh. It is in the server's memory
only, so it can hold a key or a running batch. Each browser tab has its own. To hand something to
another page, set a field of that page's state; for the playground, call `ui/session.py`. Nothing
else is kept in `st.session_state`.

The state is the truth. A widget shows a value and reports a change, and nobody reads its result:

    st.toggle("Strict", **bind_field(state, "strict"))
    st.selectbox("Style", **bind_field(state, "style", {"plain": t("Plain", "普通"), ...}))
    st.pills("Style", **as_buttons(bind_field(state, "style", ["plain", "tool"])))
    st.text_area("Prompt", **bind(f"prompt-{index}", row.prompt, partial(set_prompt, index)))
    st.data_editor(num_rows="dynamic", **bind_table("suite", state.rows, set_rows))

Give `bind` the options and their labels; never pass `options`, `format_func`, `value`, `index`,
`default`, `key` or `on_change` to the widget yourself. Buttons hold no value: they change the state
in their callbacks. Uploaders take `bind_upload`. Tabs and expanders are bound in `ui/tabs.py`. A
form's fields are read when it is submitted, and a switch that only unfolds a text needs no state.

What a link should restore goes in the address too (`ui/query_params.py`). Read, then write:

    state.view = from_address("view") or state.view
    keep_in_address(view=state.view)

In tests, `Page.refresh`, `visit`, `second_tab` and `back` do what a browser does, and a control
in a closed popover keeps sending the value that it last showed.
"""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import partial
from secrets import token_hex
from typing import Any, NamedTuple, TypeVar

import streamlit as st

from toolstep.ui.browser_tab import this_tab
from toolstep.ui.errors import toasting

State = TypeVar("State")
Options = Mapping[Any, str] | Iterable[str]
"""Labels by value, or values that are their own labels."""
Rows = list[dict[str, Any]]


def state_of(kind: type[State]) -> State:
    """This browser tab's instance of a dataclass, made at first use."""
    states = this_tab().states
    if kind not in states:
        states[kind] = kind()
    state: State = states[kind]
    return state


def bind(
    name: str, value: object, store: Callable[[Any], object], options: Options | None = None
) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and call `store` with what the user enters.

    `name` is unique in the page, and starts the widget's key. If `store` raises a
    `ToolstepError`, the user sees it, and the widget goes back to `value`.
    """
    labels = options if isinstance(options, Mapping) else {each: each for each in options or ()}
    widget = _widget(name, value, list(labels.items()))
    # The value is the widget's default. If it were set in `st.session_state`, the browser would
    # build the widget anew at every click.
    arguments = {"key": widget.key, "on_change": partial(_report, name, widget, store, copy)}
    if options is None:
        return arguments | {"value": widget.first}
    choices = list(labels)
    arguments |= {"options": choices, "format_func": lambda each: labels.get(each, each)}
    if isinstance(value, list):
        return arguments | {"default": [each for each in widget.first if each in labels]}
    if widget.first is None:
        return arguments | {"index": None}  # The user can clear this one, and `store` gets None.
    return arguments | {"index": choices.index(widget.first) if widget.first in labels else 0}


def as_buttons(binding: dict[str, Any]) -> dict[str, Any]:
    """Adapt a binding to `st.segmented_control` or `st.pills`, which take a choice by value."""
    index = binding.pop("index")
    return binding | {"default": None if index is None else binding["options"][index]}


def bind_field(state: object, field: str, options: Options | None = None) -> dict[str, Any]:
    """`bind`, for a field of a page's state."""
    name = f"{type(state).__name__}-{field}"
    return bind(name, getattr(state, field), partial(setattr, state, field), options)


def bind_titled(
    name: str, value: object, store: Callable[[Any], object], titles: list[str], *, argument: str
) -> dict[str, Any]:
    """`bind`, for tabs or an expander. `argument` names the parameter that takes its value.

    Streamlit resets these when a title changes, so new titles get a new widget.
    """
    widget = _widget(name, value, titles)
    on_change = partial(_report, name, widget, store, copy)
    return {argument: widget.first, "key": widget.key, "on_change": on_change}


def bind_table(name: str, rows: Rows, store: Callable[[Rows], object]) -> dict[str, Any]:
    """`bind`, for `st.data_editor`, which reports its edits to the rows that it began with.

    Its other arguments must not vary with the rows: any change makes it forget those edits.
    """
    widget = _widget(name, rows, this_tab().language)

    def edited(edits: Mapping[str, Any]) -> Rows:
        changes, deleted = edits["edited_rows"], edits["deleted_rows"]
        kept = [row | changes.get(n, {}) for n, row in enumerate(widget.first) if n not in deleted]
        return kept + list(edits["added_rows"])

    on_change = partial(_report, name, widget, store, edited)
    return {"data": widget.first, "key": widget.key, "on_change": on_change}


class Upload(NamedTuple):
    name: str
    data: bytes


def bind_upload(name: str, store: Callable[[Upload], object]) -> dict[str, Any]:
    """`bind`, for `st.file_uploader`, which hands its file to `store` and is empty again."""
    widget = _widget(name, None, None)
    on_change = partial(_report, name, widget, store, lambda f: Upload(f.name, f.getvalue()))
    return {"key": widget.key, "on_change": on_change}


@dataclass
class _Widget:
    key: str
    labels: object
    first: Any
    value: object
    """What the browser holds: the value that it was given, or the last that it reported."""


def _widgets() -> dict[str, _Widget]:
    widgets: dict[str, _Widget] = st.session_state.setdefault("widgets", {})
    return widgets


def _widget(name: str, value: object, labels: object) -> _Widget:
    """The widget that shows `value`: the one on the page if it does, or else a new one.

    A browser resends every widget's value with each click, even from a closed popover, which hears
    of no update. It names an option by its label. So an outdated widget is replaced, not updated.
    """
    old = _widgets().get(name)
    if old and old.key in st.session_state and (old.value, old.labels) == (value, labels):
        return old
    new = _widgets()[name] = _Widget(f"{name}-{token_hex(4)}", labels, copy(value), copy(value))
    return new


@toasting
def _report(
    name: str, widget: _Widget, store: Callable[[Any], object], read: Callable[[Any], object]
) -> None:
    if _widgets()[name] is widget:
        widget.value = read(st.session_state[widget.key])
        store(copy(widget.value))
