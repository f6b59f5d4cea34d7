import json
import re

from playwright.sync_api import expect

from tests.browser.playground import says
from tests.doctor.conversations import calling, request, user

KEY = "sk-" + "a1" * 16


def test_a_paste_has_its_key_masked_and_its_text_stays_text(app, visit):
    body = request(user(), calling("![x](https://example.com/x.png)"))
    page = visit(f"{app}/doctor?tab=diagnose", "zh-CN")
    box = page.get_by_role("textbox", name="请求或报错")
    box.fill(f"curl -H 'Authorization: Bearer {KEY}' -d '{json.dumps(body)}'")
    page.get_by_role("button", name="诊断", exact=True).click()
    expect(page.get_by_role("alert").filter(has_text="![x]")).to_be_visible()
    expect(box).to_have_value(re.compile(r"Bearer \*{4}'"))


def test_an_upload_right_after_typing_is_read(app, visit):
    page = visit(f"{app}/doctor")
    expect(box := page.get_by_label("Request or error")).to_be_in_viewport(ratio=1)
    box.fill("hello")
    with page.expect_file_chooser() as chooser:
        page.get_by_test_id("stFileUploaderDropzone").locator("button").click()
    says(page, "No request, reply or error")
    body = json.dumps(request(user(), calling("a"))).encode()
    chooser.value.set_files({"name": "a.json", "mimeType": "application/json", "buffer": body})
    says(page, "would refuse this request")
