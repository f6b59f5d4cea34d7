"""Keeping keys out of exports, also those that nobody knew for keys when the run was saved."""

import re
from dataclasses import replace

from toolstep.core.delta import Delta
from toolstep.core.keys import MASK, hide_key_shapes, hide_keys
from toolstep.core.profiles import PROVIDERS
from toolstep.core.run import Run
from toolstep.core.settings import configured_key
from toolstep.core.steps import Exchange, Failure, Step
from toolstep.store.codec import decode, encode


def masked(text: str) -> str:
    """Text, or JSON or Python that quotes text, with anything like a key masked."""
    for provider in PROVIDERS:
        configured_key(provider)  # Reading a key is what has it masked.
    return _masked(text)


def masked_run(run: Run) -> Run:
    """A run with no key in it. Masking changes requests, so their deltas are made again."""
    text = "\n".join([run.title, *map(encode, run.steps.values())])
    if masked(text) == text:
        return run
    clean = Run(id=run.id, title=_masked(run.title), origin=run.origin, cursor=run.cursor)
    for step in run.steps.values():
        clean.add(clean.fitted(_masked_step(run, step), step.parent))
    return clean


def _masked(text: str) -> str:
    # An escaped newline ends in a letter, which would hide where a key starts.
    return "".join(map(hide_key_shapes, re.split(r"(\\[nrt])", hide_keys(text))))


def _masked_step(run: Run, step: Step) -> Step:
    clean = decode(_masked(encode(step)))
    if not isinstance(clean, Exchange | Failure) or clean.capture is None:
        return clean
    assert isinstance(step, Exchange | Failure) and step.capture
    sent, original = run.request_of(step.id), step.capture.original
    request = _masked(sent)
    capture = replace(
        clean.capture,
        request=Delta.between("", request),
        original=original and Delta.between(request, _masked(original.apply(sent))),
    )
    if isinstance(step, Exchange) and isinstance(clean, Exchange) and clean.message != step.message:
        capture = replace(capture, response=MASK)  # A stream holds the key in pieces.
    return replace(clean, capture=capture)
