"""Masking the secrets in steps, whose requests are deltas and whose responses are streams."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

from toolstep.core.delta import Delta
from toolstep.core.redact import MASK, learn_secrets, redact, secrets_in
from toolstep.core.run import Run
from toolstep.core.steps import Exchange, Failure, Step, capture_of

S = TypeVar("S", bound=Step)

_STRING_FIELD = re.compile(r'"(\w+)": ?"((?:[^"\\]++|\\.)*+)"')


def redact_step(step: S, also: Collection[str] = ()) -> S:
    """Mask a step's secrets, and mark it if it had any. Its request must still be whole."""
    if not (secrets := secrets_in(_searchable(step), also)):
        return step
    clean = replace(redact(step, secrets), masked=True)
    if not isinstance(clean, Exchange | Failure) or (capture := clean.capture) is None:
        return clean
    # A secret that is split over a stream's chunks cannot be replaced, so all of them are masked.
    in_pieces = secrets_in(_rejoined(capture.response), secrets)
    capture = replace(
        capture,
        request=Delta.whole(capture.request.apply("")),  # With a new checksum.
        original=capture.original and Delta.whole(capture.original.apply("")),
        response=MASK if in_pieces else capture.response,
    )
    return replace(clean, capture=capture)


def fitted_without_secrets(run: Run, step: Step, parent: str) -> Step:
    """Mask a step and fit it under `parent`. Only the new part of its request is searched."""
    fitted = run.fitted(step, parent)
    whole, short = capture_of(step), capture_of(fitted)
    changes = short.request.changes(whole.request.apply("")) if whole and short else ()
    if secrets_in("\n".join([_searchable(fitted), *changes])):
        return run.fitted(redact_step(step), parent)
    return fitted


def redact_run(run: Run) -> Run:
    """Mask a whole run, including secrets that were not yet known when it was saved."""
    learn_secrets()
    if not secrets_in("\n".join([run.title, *map(_searchable, run.steps.values())])):
        return run
    clean = Run(id=run.id, title=redact(run.title), origin=run.origin, cursor=run.cursor)
    for step in run.steps.values():
        if isinstance(step, Exchange | Failure) and step.capture:
            request = Delta.whole(run.request_of(step.id))
            original = step.capture.original and Delta.whole(run.original_of(step.id))
            step = replace(step, capture=replace(step.capture, request=request, original=original))
        clean.add(clean.fitted(redact_step(step), step.parent))
    return clean


def _searchable(step: Step) -> str:
    """Return all the text of a step. A failure holds what the model said only in its chunks."""
    chunks = step.capture.response if isinstance(step, Failure) and step.capture else ""
    return f"{step!r}\n{_rejoined(chunks)}"


def _rejoined(response: str) -> str:
    """Join the strings of each JSON key, which restores any text that a stream sent in pieces."""
    pieces = defaultdict(list)
    for key, piece in _STRING_FIELD.findall(response):
        pieces[key].append(piece)
    return "\n".join(map("".join, pieces.values()))
