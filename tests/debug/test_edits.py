import json

import pytest

from tests.proxy.running import called, system, user
from toolstep.core.wire import CHAT
from toolstep.debug.edits import Edits, unmasked

FIRST, SECOND = called(id="a", result="SECRET1"), called(id="b", result="SECRET2")
HISTORY = [system("Use SECRET1, or else SECRET2."), user("Hi ****"), *FIRST, *SECOND]


def masked(request):
    return json.loads(json.dumps(request).replace("SECRET1", "****").replace("SECRET2", "****"))


@pytest.mark.parametrize(
    "meant",
    [
        HISTORY,
        [*HISTORY[:2], *SECOND],
        [*HISTORY[:2], *SECOND, *FIRST],
        [system("Be brief. Use SECRET1, and never SECRET2!"), *HISTORY[1:]],
        [HISTORY[0], user("Hello ****"), *FIRST, user("****"), *SECOND],
    ],
    ids=["a field", "dropped", "moved", "reworded", "asterisks of its own"],
)
def test_each_mask_that_an_edit_leaves_gets_its_own_secret_back(meant):
    real = {"messages": HISTORY, "metadata": {"SECRET1": 1}}
    wanted = {"messages": meant, "metadata": {"SECRET1": True}, "seed": 1}
    assert json.dumps(unmasked(masked(wanted), masked(real), real)) == json.dumps(wanted)


def test_no_secret_is_guessed_for_a_text_that_lost_one_of_its_masks():
    assert unmasked("Use ****.", "Use **** or ****.", "Use SECRET1 or SECRET2.") == "Use ****."


def test_a_history_that_the_user_removed_does_not_come_back_as_an_empty_one():
    before = {"model": "m", "messages": [user("Hi")]}
    assert Edits.between(before, {}, CHAT, by_hand=True).applied(before, CHAT).request == {}


def test_an_edit_whose_message_the_app_rewrote_is_reported_as_missed():
    before, after = ({"messages": [system(text), user("Hi")]} for text in ("It is 9.", "Rhyme."))
    edits = Edits.between(before, after, CHAT, by_hand=True)
    assert edits.applied(before, CHAT) == (after, [("messages", 0)], False)
    later = {"messages": [system("It is 10."), user("Hi")]}
    assert edits.applied(later, CHAT) == (later, [], True)
