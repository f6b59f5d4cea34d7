import json
import re

from playwright.sync_api import expect

from tests.doctor.conversations import calling, request, result, user

KEY = "sk-" + "a1" * 16


def test_the_example_is_diagnosed_and_its_repair_downloads(app, visit):
    page = visit(f"{app}/doctor?tab=diagnose")
    page.get_by_role("button", name="Try an example").click()
    expect(page.get_by_text("DeepSeek would refuse this request.")).to_be_visible()
    expect(page.get_by_role("alert").filter(has_text="/messages/1")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").get_by_role("button").click()
    repaired = json.loads(download.value.path().read_text("utf-8"))
    assert repaired["messages"][1]["reasoning_content"] == " "


def test_a_paste_has_its_key_masked_and_its_text_stays_text(app, visit):
    body = request(user(), calling("![x](https://example.com/x.png)"))
    page = visit(f"{app}/doctor?tab=diagnose", "zh-CN")
    box = page.get_by_role("textbox", name="请求或报错")
    box.fill(f"curl -H 'Authorization: Bearer {KEY}' -d '{json.dumps(body)}'")
    page.get_by_role("button", name="诊断", exact=True).click()
    expect(page.get_by_role("alert").filter(has_text="![x]")).to_be_visible()
    expect(box).to_have_value(re.compile(r"Bearer \*{4}'"))


def test_an_upload_is_judged_by_the_chosen_provider(app, visit):
    body = request(user(), calling("a", reasoning_content=None), result("a"))
    page = visit(f"{app}/doctor?tab=diagnose")
    upload = {"name": "log.txt", "mimeType": "text/plain", "buffer": repr(body).encode()}
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.get_by_text("DeepSeek would refuse this request.")).to_be_visible()
    page.locator(".st-key-diagnose-provider").get_by_role("combobox").click()
    page.get_by_role("option", name="OpenAI").click()
    expect(page.get_by_text("No known rule of OpenAI refuses")).to_be_visible()
