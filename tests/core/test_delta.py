from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolstep.core.delta import Delta
from toolstep.core.text import ToolstepError

texts = st.text("ab字")


@given(texts, texts)
def test_a_delta_rebuilds_its_text(old, new):
    delta = Delta.between(old, new)
    assert delta.verified(delta.apply(old)) == new


@given(texts, texts, texts)
def test_an_insertion_costs_only_its_own_length(head, middle, tail):
    assert len(Delta.between(head + tail, head + middle + tail).middle) == len(middle)


def test_damage_is_noticed():
    delta = replace(Delta.between("abc", "abxc"), middle="y")
    with pytest.raises(ToolstepError, match="checksum"):
        delta.verified(delta.apply("abc"))
