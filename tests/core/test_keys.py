import json

import pytest

from toolstep.core.keys import MASK, guard_key, hide_key_shapes, hide_keys
from toolstep.core.run import title_for
from toolstep.core.settings import endpoint_for

KEY = "sk-" + "9f3a" * 8


@pytest.mark.parametrize("key", [KEY, "AIza" + "b7" * 17])
@pytest.mark.parametrize("before", ["", " ", "=", "\n", "\t", "密钥是"])
def test_a_keys_shape_is_masked_in_text_and_in_json_that_quotes_it(key, before):
    assert hide_key_shapes(before + key) == before + MASK
    assert json.loads(hide_key_shapes(json.dumps(before + key))) == before + MASK


def test_the_end_of_a_word_is_no_key():
    assert hide_key_shapes("task-force-for-risk-management") == "task-force-for-risk-management"


def test_a_key_is_masked_whole_though_its_start_was_typed_first():
    for length in range(10, 21):
        guard_key("typed-bit-0-by-bit-xyz"[:length])
    guard_key("typed-bit-0-by-bit-xyz")
    assert hide_keys("typed-bit-0-by-bit-xyz") == MASK


def test_a_title_is_not_cut_inside_a_key():
    assert title_for(f"{'x' * 64}\n {KEY}") == f"{'x' * 64} {MASK}"


def test_one_visitors_mistaken_key_masks_nothing_for_the_others(monkeypatch):
    monkeypatch.setenv("TOOLSTEP_SHARED_HOST", "class.test")
    for typed in ("some-model-v4-pro", "tool_choice_required", "5b1c0e7a9d224f68.visitors"):
        endpoint_for("deepseek", typed_key=typed)
    assert (
        hide_keys("some-model-v4-pro tool_choice_required")
        == "some-model-v4-pro tool_choice_required"
    )
    assert hide_keys("5b1c0e7a9d224f68.visitors") == MASK
