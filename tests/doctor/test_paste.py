import html
import json
import pprint
import re
import shlex
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.load import dumps
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, messages_to_dict
from langchain_deepseek import ChatDeepSeek
from langchain_openai import ChatOpenAI

from tests.doctor.conversations import calling, mangled_requests, request, result, user
from toolstep.core.text import ToolstepError
from toolstep.doctor.diagnosis import diagnose
from toolstep.doctor.paste import read_paste

FOLDER = Path(__file__).parent / "cases" / "pastes"
KINDS = json.loads((FOLDER / "index.json").read_text("utf-8"))
SAMPLES = {name: (FOLDER / name).read_text("utf-8") for name in KINDS}
BODY = json.loads(SAMPLES["01-body.json"])
SOUND = request(user(), calling("a"), result("a"))
FAULTY = request(
    user(), calling("a", reasoning_content=None), result("a"), calling("b"), result("b")
)
ERROR = "The `reasoning_content` in the thinking mode must be passed back to the API."
KEY = "sk-" + "a1" * 16


def errors(diagnosis):
    return [(f.rule, f.pointer) for f in diagnosis.findings if f.severity == "error"]


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("windows", [False, True])
def test_each_form_of_paste_gives_the_fault(name, windows):
    text = "\ufeff" + SAMPLES[name].replace("\n", "\r\n") if windows else SAMPLES[name]
    diagnosis = diagnose(text)
    pointer = "" if KINDS[name] == "error" else "/messages/1"
    assert errors(diagnosis) == [("reasoning-missing", pointer)]
    assert "sk-test" not in repr(diagnosis)
    if KINDS[name] == "partial":
        assert diagnosis.paste.has_gaps
        assert diagnosis.repair is None
    elif KINDS[name] != "error":
        assert diagnosis.request["messages"] == BODY["messages"]
        assert diagnosis.paste.messages_only or diagnosis.request == BODY
        assert diagnosis.repair


def compact(body):
    return json.dumps(body, ensure_ascii=False)


NOISE = '[INFO] job(1) took {"ms": [2]}\nplain words\n' * 3
FORMS = {
    "json in prose": lambda body: f"It's (sort of) [broken]: {json.dumps(body)} isn't it?",
    "repr": lambda body: f"DEBUG payload={body!r}",
    "pprint": lambda body: pprint.pformat(body, width=20),
    "quoted": lambda body: textwrap.indent(json.dumps(body, indent=2), "> "),
    "container log": lambda body: textwrap.indent(json.dumps(body, indent=2), "app-1  | "),
    "timed log": lambda body: textwrap.indent(json.dumps(body, indent=2), "2027-01-02T09:00:00Z "),
    "coloured": lambda body: compact(body).replace('"role"', '\x1b[1;34m"role"\x1b[0m'),
    "long log": lambda body: f"{NOISE}sent {json.dumps(body, indent=2)}\n{NOISE}",
    "powershell": lambda body: (
        '-Body (GetBytes("' + re.sub('(["$`])', r"`\1", compact(body)) + '"))'
    ),
    "csv": lambda body: 'id,body\n1,"' + compact(body).replace('"', '""') + '"',
    "html": lambda body: f"<pre>{html.escape(compact(body))}</pre>",
    "escaped once": lambda body: f"level=error body={json.dumps(compact(body))}",
    "escaped twice": lambda body: json.dumps({"log": json.dumps({"body": compact(body)})}),
    "bytes": lambda body: f"send: {compact(body).encode()!r}",
    "curl": lambda body: f"curl https://api.deepseek.com -d {shlex.quote(compact(body))}",
    "call": lambda body: "create(" + ", ".join(f"{k}={v!r}" for k, v in body.items()) + ")",
}


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=40)
@given(st.text("a 北😀'\"\\\n\t{}[]()#/=,:^$"))
def test_a_request_survives_any_wrapping(form, words):
    body = request(user(words), calling("a", arguments=json.dumps({"q": words})), result("a"))
    assert read_paste(FORMS[form](body)).request == body


HISTORY = [
    HumanMessage("What's up in 北京?"),
    AIMessage(
        "",
        additional_kwargs={"reasoning_content": "Look it up."},
        tool_calls=[{"name": "look_up", "args": {"word": "北京"}, "id": "a"}],
        invalid_tool_calls=[{"name": "look_up", "args": "{oops", "id": "b", "error": None}],
    ),
    ToolMessage("Sun", tool_call_id="a", name="look_up"),
    ToolMessage("Error", tool_call_id="b"),
]
PRINTINGS = {
    "repr": repr(HISTORY),
    "state": repr({"messages": HISTORY}),
    "a repr per line": "\n".join(map(repr, HISTORY)),
    "a str per line": "\n".join(map(str, HISTORY)),
    "dumps": dumps(HISTORY),
    "messages_to_dict": json.dumps(messages_to_dict(HISTORY)),
    "model_dump": repr([message.model_dump() for message in HISTORY]),
}


@pytest.mark.parametrize("client", [ChatDeepSeek, ChatOpenAI])
def test_langchain_messages_are_judged_as_the_stock_client_sends_them(client):
    sent = client(model="m", api_key="none")._get_request_payload(HISTORY)["messages"]
    for printing, text in PRINTINGS.items():
        diagnosis = diagnose(text)
        assert diagnosis.request["messages"] == sent, printing
        assert diagnosis.repair.request["messages"][1]["reasoning_content"] == "Look it up."


def test_the_sdks_extra_body_counts():
    off = {"thinking": {"type": "disabled"}}
    log = f"Request options: { {'json_data': FAULTY, 'extra_json': off} }"
    code = f"create(model='deepseek-flash', messages={FAULTY['messages']}, extra_body={off})"
    assert not diagnose(log).refused
    assert not diagnose(code).refused


def test_code_is_read_through_its_variables_and_never_run(tmp_path):
    code = f"""
open({str(tmp_path / "ran")!r}, "w")
MODEL = "deepseek-flash"
messages: list[dict[str, Any]] = [{user()}]  # it's the question
messages.append({calling("a")})
messages.append({result("a")})
client.chat.completions.create(model=MODEL, messages=messages, timeout=5)
"""
    assert read_paste(code).request == {"model": "deepseek-flash", "messages": SOUND["messages"]}
    assert not (tmp_path / "ran").exists()


def test_of_several_requests_the_refused_one_is_chosen():
    entries = [
        {"request": {"url": f"https://{host}/v1/chat/completions", "postData": {"text": text}}}
        for host, text in [("a.example", compact(FAULTY)), ("b.example", compact(SOUND))]
    ]
    paste = read_paste(json.dumps({"log": {"entries": entries}}))
    assert (paste.request, paste.url, paste.among_others) == (FAULTY, "https://a.example/v1", True)


def test_a_sound_request_cut_off_anywhere_is_neither_cleared_nor_condemned():
    text = compact(SOUND)
    for end in range(text.index("Hello"), len(text)):
        diagnosis = diagnose(text[:end])
        assert diagnosis.findings[-1].rule == "partial-paste", end
        assert not diagnosis.refused, end


def test_what_the_conversation_mentions_is_not_evidence():
    talk = f"I sent {compact(FAULTY)} to https://api.openai.com/v1/chat/completions: {ERROR}"
    diagnosis = diagnose("body: " + compact(request(user(talk))))
    assert (diagnosis.findings, diagnosis.profile.name) == ([], "deepseek")


def test_an_error_that_the_request_does_not_explain_is_pointed_out():
    [finding] = diagnose(f"{compact(SOUND)}\n{ERROR}").findings
    assert (finding.rule, finding.severity) == ("reasoning-missing", "error")
    assert "cannot find it" in finding.message.en


def test_keys_are_masked_wherever_they_are():
    body = request(user(f"My key:\n{KEY}"), api_key="hunter2")
    diagnosis = diagnose(
        f"curl https://me:hunter2@relay.example/chat/completions -d '{compact(body)}'"
    )
    assert diagnosis.paste.url == "https://relay.example"
    assert KEY not in repr(diagnosis)
    assert "hunter2" not in repr(diagnosis)


@pytest.mark.parametrize(
    ("text", "rule", "pointer"),
    [
        (
            json.dumps({"error": {"metadata": {"raw": json.dumps({"message": ERROR})}}}),
            "reasoning-missing",
            "",
        ),
        (ERROR.replace("`", "\\u0060").replace(" must", "\n  must"), "reasoning-missing", ""),
        (
            "Missing `reasoning_content` field in the assistant message at message index 2",
            "reasoning-missing",
            "/messages/2",
        ),
        (
            "Invalid &#39;tools[3].function.name&#39;: string does not match pattern. "
            "Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'.",
            "tool-name-pattern",
            "/tools/3/function/name",
        ),
        (
            "请求失败：Thinking mode does not support this tool_choice (request_id: 1)",
            "forced-choice-thinking",
            "",
        ),
        ("Error code: 402 - {'error': {'message': 'Insufficient Balance'}}", "no-balance", ""),
        (ERROR.replace("thinking", "\x1b[31mthinking\x1b[0m"), "reasoning-missing", ""),
        ("registry.ollama.ai/library/gemma3:4b does not support tools", "tools-unsupported", ""),
        ("tools param requires --jinja flag", "jinja-off", ""),
        (
            "Invalid 'messages[9].tool_calls[0].function.name': string does not match pattern. "
            "Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'.",
            "call-name-pattern",
            "/messages/9/tool_calls/0/function/name",
        ),
    ],
)
def test_an_error_alone_is_explained_however_it_is_wrapped(text, rule, pointer):
    assert errors(diagnose(text)) == [(rule, pointer)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Nothing to see.", "No request"),
        ('{"format": "toolstep-run", "steps": [{"role": "tool"}]}', "exported run"),
        ("x" * (20 * 2**20 + 1), "20 MB"),
        ('{"messages": ' + "[" * 300, "200 levels"),
        ("a = [1]\n" + "a = [a]\n" * 300 + " " * 50_000 + "f(model='m', messages=a)", "200 levels"),
    ],
    ids=["nothing", "export", "size", "depth", "depth by variables"],
)
def test_what_cannot_be_read_is_refused_by_name(text, cause):
    with pytest.raises(ToolstepError, match=cause):
        read_paste(text)


def test_variables_cannot_blow_a_paste_up():
    code = "a = [1]\n" + "a = [a, a]\n" * 60 + "f(model='m', messages=a)"
    paste = read_paste(code)
    assert paste.has_gaps
    assert len(compact(paste.request)) < 100 * len(code)


@st.composite
def damaged_samples(draw):
    text = draw(st.sampled_from(sorted(SAMPLES.values())))
    for _ in range(draw(st.integers(1, 4))):
        at, length = draw(st.integers(0, len(text))), draw(st.integers(0, 40))
        text = (
            text[:at]
            + draw(st.text("{}[]()'\"\\,:= \nux0\ud800", max_size=4))
            + text[at + length :]
        )
    return text


@settings(max_examples=400)
@given(st.text() | damaged_samples() | mangled_requests().map(repr))
def test_any_text_gets_a_diagnosis_or_a_clear_refusal(text):
    try:
        diagnosis = diagnose(text)
    except ToolstepError as error:
        assert error.text.en.startswith(("No request", "This reply is cut off"))
    else:
        assert diagnosis.findings or not diagnosis.paste.partial


@pytest.mark.parametrize(
    "form",
    ["curl x -d {quoted}", "curl x --data-raw {quoted}", "curl x -d @- <<'JSON'\n{body}\nJSON"],
)
@pytest.mark.parametrize(
    "content", ['say "hi"', "it's", "C:\\new\\table", "two\nlines", '{"a": "b"}']
)
def test_a_curl_body_reads_as_the_shell_passes_it(form, content):
    request = {"model": "deepseek-flash", "messages": [{"role": "user", "content": content}]}
    body = json.dumps(request)
    paste = read_paste(form.format(body=body, quoted=shlex.quote(body)))
    assert (paste.request, paste.partial) == (request, False)


def test_the_steps_of_an_agents_stream_are_one_conversation():
    steps = "\n".join(repr({"node": {"messages": [message]}}) for message in HISTORY)
    assert read_paste(steps).request == read_paste(repr(HISTORY)).request


def test_the_pasted_error_settles_what_a_cut_off_request_leaves_in_doubt():
    cut = json.dumps({"model": "deepseek-flash", "messages": FAULTY["messages"], "n": 1})[:-3]
    assert errors(diagnose(cut)) == []
    assert errors(diagnose(f"{ERROR}\n{cut}")) == [("reasoning-missing", "/messages/1")]


def test_a_string_that_yaml_has_folded_is_joined_again():
    folded = json.dumps(compact(SOUND)).replace("content", "con\\\n      tent")
    assert read_paste(f"request:\n  body: {folded}\n").request == SOUND


def test_langchain_messages_from_responses_are_judged_in_that_format():
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "abc"}
    made = {"type": "function_call", "id": "fc_1", "call_id": "a", "name": "f", "arguments": "{}"}
    blocks = [thought, {"type": "text", "text": "One moment.", "id": "msg_1"}, made]
    history = [
        HumanMessage("Go."),
        AIMessage(
            [block | {"index": index} for index, block in enumerate(blocks)],
            tool_calls=[{"name": "f", "args": {}, "id": "a"}],
            response_metadata={"model_name": "gpt-5"},
        ),
        ToolMessage("Sun", tool_call_id="a"),
    ]
    client = ChatOpenAI(model="gpt-5", api_key="none", use_responses_api=True)
    diagnosis = diagnose(repr(history))
    assert (diagnosis.format, errors(diagnosis)) == ("responses", [])
    assert diagnosis.request["input"][1:] == client._get_request_payload(history)["input"][1:]


def test_langchains_standard_blocks_are_judged_as_the_stock_client_sends_them():
    standard = AIMessage(
        content_blocks=[{"type": "text", "text": "Wait."}, *HISTORY[1].content_blocks],
        response_metadata={"output_version": "v1"},
    )
    history = [HISTORY[0], standard, HISTORY[2]]
    sent = ChatOpenAI(model="m", api_key="none")._get_request_payload(history)["messages"]
    assert read_paste(repr(history)).request["messages"] == sent


def test_langchain_messages_from_anthropic_are_judged_in_its_format():
    thought = {"type": "thinking", "thinking": "Look.", "signature": "abc"}
    made = {"type": "tool_use", "id": "a", "name": "f"}
    reply = AIMessage(
        [thought, made | {"input": {}, "partial_json": '{"n": 1}', "index": 1}],
        tool_calls=[{"name": "f", "args": {"n": 1}, "id": "a"}],
        response_metadata={"model_name": "claude-sonnet-5"},
    )
    diagnosis = diagnose(repr([HumanMessage("Go."), reply, ToolMessage("Sun", tool_call_id="a")]))
    assert (diagnosis.format, errors(diagnosis)) == ("messages", [])
    assert diagnosis.request["messages"][1]["content"] == [thought, made | {"input": {"n": 1}}]
    unanswered = diagnose(repr([HumanMessage("Go."), reply, HumanMessage("Well?")]))
    assert [rule for rule, _ in errors(unanswered)] == ["call-unanswered"]


@pytest.mark.parametrize(
    "growth", ["items += [{}]", "items.extend([{}])", "items = items + [{}]", "items.push({})"]
)
def test_every_way_of_adding_to_a_list_is_followed(growth):
    code = f"""
items = [{user()}, {calling("a")}]
{growth.format(result("a"))}
create(model="deepseek-flash", messages=items)
"""
    assert read_paste(code).request["messages"] == SOUND["messages"]


@pytest.mark.parametrize(
    ("literal", "content"),
    [
        (r"'\d+ \U0001F600 \101'", "\\d+ 😀 A"),
        ("'''it's\nfine'''", "it's\nfine"),
        ('"""a\ncontent=b"""', "a\ncontent=b"),
        ("'items += response.output'", "items += response.output"),
    ],
)
def test_a_string_in_code_reads_as_python_reads_it(literal, content):
    paste = read_paste(f"create(model='m', messages=[{{'role': 'user', 'content': {literal}}}])")
    assert paste.request["messages"] == [user(content)]


def test_logged_bytes_are_read_only_as_bytes():
    body = request(user("北京\n"))
    assert read_paste(f"send: {compact(body).encode()!r}").request == body


@pytest.mark.parametrize("order", [1, -1])
def test_each_curl_command_is_judged_by_its_own_address(order):
    body = shlex.quote(json.dumps(FAULTY | {"model": "my-model"}))
    hosts = ["api.deepseek.com", "api.openai.com/v1"][::order]
    text = "\n\n".join(f"$ curl https://{host}/chat/completions -d {body}" for host in hosts)
    diagnosis = diagnose(text)
    assert diagnosis.paste.url == "https://api.deepseek.com"
    assert diagnosis.refused
