import pytest
from streamlit.testing.v1 import AppTest

from toolstep.core.text import ToolstepError
from toolstep.ui.errors import OUR_FAULT
from toolstep.ui.middleware import middleware
from toolstep.ui.words import plain


def page(error):
    from toolstep.ui.errors import show_uncaught

    assert show_uncaught(error)


@pytest.mark.parametrize(
    ("error", "shown"),
    [(ToolstepError("No *such* run", "无"), "No *such* run"), (KeyError("/a/path"), OUR_FAULT.en)],
)
def test_an_uncaught_error_is_shown_in_words_with_nothing_of_the_server(error, shown):
    app = AppTest.from_function(page, args=(error,), default_timeout=60).run()
    assert ([alert.value for alert in app.error], list(app.exception)) == ([plain(shown)], [])


def test_an_unreadable_dotenv_stops_the_start_with_a_message(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("DEEPSEEK_API_KEY=x", "utf-16")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="is not UTF-8"):
        middleware()
