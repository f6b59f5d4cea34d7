from html.parser import HTMLParser

import pytest

from tests.provider import begin, call, error, reply
from toolstep.core.setup import Setup
from toolstep.export.handout import to_html

MARKUP = '</title></div><img src="x" onerror=alert(1)><script>$title &amp;'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_everyones_markup_stays_text(provider):
    provider.script = [
        reply(f"said{MARKUP}", call(MARKUP, MARKUP, MARKUP), reasoning_content=f"thought{MARKUP}"),
        error(400, f"refused{MARKUP}"),
    ]
    runner, kit = begin(provider.setup(system=f"system{MARKUP}", model=MARKUP), MARKUP)
    page = Page(to_html(runner.run, runner.finish(kit), "en"))
    assert not page.tags & {"img", "script", "link", "a"}
    assert all(who + MARKUP in page.text for who in ("said", "thought", "refused", "system"))


@pytest.mark.parametrize(("language", "label"), [("en", "no language model"), ("zh", "并非大模型")])
def test_a_simulated_run_says_so_and_shows_its_tools(language, label):
    runner, kit = begin(Setup())
    text = Page(to_html(runner.run, runner.finish(kit), language)).text
    assert all(part in text for part in (label, "def get_weather", "Rome: sunny"))
