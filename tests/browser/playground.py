"""Using the playground as a person does."""

from playwright.sync_api import expect

from toolstep.ui.errors import OUR_FAULT

INSPECTOR_TABS = ("Schema", "Request", "Response", "LangChain", "Prompt", "Timeline", "Share")


def crashes(page):
    in_words = page.get_by_text(OUR_FAULT.en).or_(page.get_by_text(OUR_FAULT.zh))
    return page.get_by_test_id("stException").or_(in_words)


def settle(page):
    """Wait until the page has stopped redrawing."""
    page.wait_for_timeout(150)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def says(page, text):
    expect(page.get_by_test_id("stMain")).to_contain_text(text)
    settle(page)


def go_to(page, name):
    page.get_by_role("link", name=name).click()
    settle(page)


def button(page, name):
    return page.get_by_role("button", name=name).locator("visible=true")


def click(page, name):
    button(page, name).first.click()
    settle(page)


def download(page, name):
    with page.expect_download() as started:
        button(page, name).first.click()
    return started.value.path().read_bytes()


def control(page, name):
    """Step, Run, Stop or Back, in either language."""
    return page.get_by_test_id("stBottom").locator(f'[class*="st-key-{name}-"] button:visible')


def press(page, name):
    control(page, name).click()
    settle(page)


def ask(page, question):
    page.get_by_test_id("stChatInputTextArea").fill(question)
    page.get_by_test_id("stChatInputSubmitButton").click()
    expect(control(page, "step")).to_be_enabled()
    settle(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).first.click()
    settle(page)


def use_provider(page, provider, key="typed-key-0123456789"):
    choose(page, "Provider", "Custom")
    for label, text in [("Base URL", provider.url), ("API key", key)]:
        page.get_by_label(label, exact=True).fill(text)
        page.keyboard.press("Enter")
        settle(page)


def menu(page, name, item):
    button(page, name).click()
    page.get_by_role("menuitem", name=item).click()
    settle(page)


def flip(page, text):
    page.get_by_test_id("stSidebar").get_by_text(text, exact=True).click()
    settle(page)


def tab(page, name):
    page.get_by_role("tab", name=name).click()
    settle(page)
    expect(crashes(page)).to_have_count(0)


def transcript(page):
    return page.locator(".st-key-pane-transcript")


def inspector(page):
    return page.locator(".st-key-pane-inspector")
