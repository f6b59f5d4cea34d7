import threading
from dataclasses import replace

from playwright.sync_api import expect

from tests.browser.playground import (
    ask,
    button,
    choose,
    click,
    control,
    flip,
    inspector,
    menu,
    press,
    settle,
    tab,
    transcript,
    use_provider,
)
from tests.provider import call, reply, stream
from tests.support import running_app

TWO_CITIES = "What's the weather in Hangzhou and Beijing?"


def test_stepping_through_parallel_calls_with_a_refresh_in_the_middle(app, visit):
    page = visit(app)
    expect(page.get_by_text("def get_weather")).to_be_visible()
    expect(page.get_by_text('"name": "get_weather"')).to_be_visible()
    click(page, TWO_CITIES)
    expect(transcript(page)).to_contain_text("Next: send 1 message")
    press(page, "step")
    expect(transcript(page)).to_contain_text("Next: run get_weather")
    press(page, "step")
    expect(transcript(page)).to_contain_text("Hangzhou: sunny")
    page.reload()
    expect(transcript(page)).to_contain_text("Hangzhou: sunny")
    expect(transcript(page)).not_to_contain_text("Beijing: sunny")
    settle(page)
    page.keyboard.press("Alt+S")
    expect(transcript(page)).to_contain_text("Next: send 4 messages")
    press(page, "step")
    expect(transcript(page)).to_contain_text("Next: ask another question")
    for name, text in [
        ("Request", '"role": "tool"'),
        ("Response", "chat.completion.chunk"),
        ("LangChain", "tool_calls=[{'name': 'get_weather'"),
        ("Timeline", "tokens in"),
    ]:
        tab(page, name)
        expect(inspector(page)).to_contain_text(text)


def test_a_restart_brings_the_run_back(visit, tmp_path):
    with running_app(tmp_path) as url:
        page = visit(url)
        click(page, TWO_CITIES)
        press(page, "step")
        expect(transcript(page)).to_contain_text("Next: run")
        query = page.url.removeprefix(url)
        page.close()
    with running_app(tmp_path) as url:
        expect(transcript(visit(url + query))).to_contain_text("Next: run")


def test_thinking_with_a_forced_choice_is_warned_of_refused_and_fixed_in_a_click(app, visit):
    page = visit(app)
    flip(page, "Thinking")
    flip(page, "required")
    expect(button(page, "Turn thinking off")).to_be_visible()
    ask(page, TWO_CITIES)
    press(page, "run")
    expect(transcript(page)).to_contain_text("HTTP 400")
    expect(transcript(page)).to_contain_text("simulated")
    click(page, "Turn thinking off")
    press(page, "run")
    expect(transcript(page)).to_contain_text("Next: ask another question")


def test_a_stock_client_gets_the_400_in_chinese(app, visit):
    page = visit(app, "zh-CN")
    flip(page, "思考模式")
    flip(page, "更多设置")
    choose(page, "客户端", "原版 ChatOpenAI")
    click(page, "杭州和北京的天气怎么样？")
    press(page, "run")
    expect(transcript(page)).to_contain_text("HTTP 400")
    expect(transcript(page)).to_contain_text("must be passed back to the API")
    expect(transcript(page)).to_contain_text("/messages/1")
    click(page, "改用 exact")
    press(page, "step")
    expect(transcript(page)).to_contain_text("继续提问")
    flip(page, "English")
    page.reload()
    expect(transcript(page)).to_contain_text("ask another question")


def test_a_reply_streams_in_stop_works_and_a_double_click_calls_once(app, visit, provider):
    first = stream({"reasoning_content": "half a thought"}, finish=None)
    provider.script = [replace(first, hold=(hold := threading.Event()))]
    page = visit(app)
    use_provider(page, provider)
    ask(page, "hi")
    control(page, "step").dblclick()
    expect(transcript(page)).to_contain_text("half a thought")
    press(page, "stop")
    expect(transcript(page)).to_contain_text("Stopped before it finished")
    hold.set()
    assert [headers["authorization"] for _, headers, _ in provider.seen] == [
        "Bearer typed-key-0123456789"
    ]
    assert "typed-key" not in page.content()
    expect(page.get_by_label("API key", exact=True)).to_have_value("")


def test_a_models_markup_stays_text(app, visit, provider):
    markup = "![x](https://evil.invalid/x.png) <img src=https://evil.invalid/y> **b** :red[c] $d$"
    provider.script = [reply(markup, call(markup, markup, markup), reasoning_content=markup)]
    page = visit(app)
    use_provider(page, provider)
    ask(page, markup)
    press(page, "run")
    expect(transcript(page)).to_contain_text("Next: ask another question")
    expect(transcript(page).get_by_text(markup, exact=True)).to_have_count(3)
    expect(transcript(page).locator("img, a, .katex")).to_have_count(0)
    assert "default-src 'self'" in page.request.get(app).headers["content-security-policy"]


def test_editing_forks_and_branches_can_be_switched(app, visit):
    page = visit(app)
    ask(page, "What's the weather in Paris?")
    press(page, "step")
    menu(page, "What if", "Edit the arguments")
    page.get_by_label("Arguments, as JSON").fill('{"city": "Rome"}')
    click(page, "Run the tool")
    expect(transcript(page)).to_contain_text("Rome: sunny")
    expect(transcript(page)).to_contain_text("edited")
    page.locator('[class*="st-key-menu-"] button:visible').last.click()
    page.get_by_role("menuitem", name="Edit and fork").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("Paris: snow")
    click(page, "Fork here")
    press(page, "run")
    expect(transcript(page).get_by_text("Paris: snow")).to_have_count(2)
    menu(page, "Branches (2)", "Rome")
    expect(transcript(page)).to_contain_text("Rome: sunny")
    expect(transcript(page)).not_to_contain_text("snow")
    press(page, "back")
    menu(page, "What if", "Deny the call")
    expect(button(page, "Branches (3)")).to_be_visible()


def test_playing_the_model_then_spoiling_the_raw_request(app, visit):
    page = visit(app)
    ask(page, "hi")
    menu(page, "What if", "Play the model")
    page.get_by_role("dialog").get_by_test_id("stNumberInputStepUp").click()
    page.get_by_label("Arguments, as JSON").fill('{"city": "London"}')
    click(page, "Reply as the model")
    press(page, "step")
    expect(transcript(page)).to_contain_text("drizzle")
    menu(page, "What if", "Edit the raw request")
    body = page.get_by_role("dialog").get_by_role("textbox")
    body.fill(body.input_value().replace('"tool_call_id": "', '"tool_call_id": "spoilt'))
    page.get_by_role("dialog").get_by_role("button", name="Send").click()
    expect(transcript(page)).to_contain_text("HTTP 400")
    expect(transcript(page)).to_contain_text("/messages/")


def test_a_link_restores_a_setup_and_sends_nothing(app, visit):
    page = visit(
        f"{app}/?tools=divide&faults=provider_503:1&tool_choice=divide&q=Divide+8+by+2&base_url=x"
    )
    click(page, "Divide 8 by 2")
    expect(transcript(page)).to_contain_text("Next: send 1 message")
    press(page, "run")
    expect(transcript(page)).to_contain_text("Next: ask another question")
    expect(transcript(page)).to_contain_text("HTTP 503")
    tab(page, "Share")
    link = "?tool_choice=divide&tools=divide&faults=provider_503:1&q=Divide+8+by+2"
    expect(inspector(page)).to_contain_text(link)
