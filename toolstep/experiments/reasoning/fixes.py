"""Remedies for the 400. Tests check that each code sample sends what its probe sends."""

from dataclasses import dataclass
from importlib.resources import files

from toolstep.core.text import Text
from toolstep.experiments.reasoning.probes import Probe


@dataclass(frozen=True, slots=True)
class CodeSample:
    title: Text
    code: str
    """Python that defines `model`."""

    @property
    def script(self) -> str:
        """The code, followed by a tool loop that prints the model's answer."""
        return self.code + _TOOL_LOOP


@dataclass(frozen=True, slots=True)
class Remedy:
    title: Text
    cost: Text
    probe: Probe
    samples: tuple[CodeSample, ...]


IMPORT = "from toolstep.langchain import ChatDeepSeek, ChatOpenAI"


def _using_chatdeepseek(definition: str, thinking: str = "enabled") -> str:
    """Return a sample that builds `model` from the `ChatDeepSeek` that `definition` gives."""
    return f"""\
import os

{definition}

model = ChatDeepSeek(
    model="deepseek-flash",
    api_base=os.getenv("DEEPSEEK_BASE_URL", "https://api.deepseek.com"),
    extra_body={{"thinking": {{"type": "{thinking}"}}}},
)
"""


_DROP_IN = _using_chatdeepseek(
    "from toolstep.langchain import ChatDeepSeek  # was: from langchain_deepseek import ..."
)
_THINKING_OFF = _using_chatdeepseek("from langchain_deepseek import ChatDeepSeek", "disabled")
_PLACEHOLDER = _using_chatdeepseek("""\
import langchain_deepseek


class ChatDeepSeek(langchain_deepseek.ChatDeepSeek):
    def _get_request_payload(self, input_, *, stop=None, **kwargs):
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        for sent in payload["messages"]:
            if sent["role"] == "assistant":
                sent.setdefault("reasoning_content", " ")
        return payload
""")

_INIT_CHAT_MODEL = """\
import os

from toolstep.langchain import ChatOpenAI

# was: init_chat_model("deepseek-flash", model_provider="openai", ...)
model = ChatOpenAI(
    model="deepseek-flash",
    base_url=os.getenv("DEEPSEEK_BASE_URL", "https://api.deepseek.com"),
    api_key=os.environ["DEEPSEEK_API_KEY"],
    extra_body={"thinking": {"type": "enabled"}},
)
"""

_TOOL_LOOP = """

from langchain_core.tools import tool


@tool(description="Get the weather in a city.")
def get_weather(city: str) -> str:
    return "Sunny, 25 C"


chat, messages = model.bind_tools([get_weather]), ["What's the weather in Hangzhou?"]
while (reply := chat.invoke(messages)).tool_calls:
    messages += [reply, *map(get_weather.invoke, reply.tool_calls)]
print(reply.content)
"""

COPIED_FILE = "deepseek_fix.py"
COPY = CodeSample(
    Text("Copy one file", "复制一个文件"), _DROP_IN.replace("toolstep.langchain", "deepseek_fix")
)
"""The sample that needs `drop_in_source()` beside it as `COPIED_FILE`, and no toolstep."""

PASS_BACK = Remedy(
    Text("Pass the reasoning back", "回传思考内容"),
    Text(
        "The reasoning counts as input tokens. The model keeps its train of thought.",
        "思考内容会计入输入 token，模型的思路得以延续。",
    ),
    Probe("patched"),
    (
        CodeSample(Text("Change one import", "改一行 import"), _DROP_IN),
        COPY,
        CodeSample(Text("Replace init_chat_model", "替换 init_chat_model"), _INIT_CHAT_MODEL),
    ),
)
THINKING_OFF = Remedy(
    Text("Turn thinking off", "关闭思考模式"),
    Text(
        "The model no longer reasons before it acts. Cheaper and faster, but weaker on hard tasks.",
        "模型不再先思考后行动。更快更省，但处理难题的能力会下降。",
    ),
    Probe("chatdeepseek", thinking=False),
    (CodeSample(Text("Thinking off", "关闭思考模式"), _THINKING_OFF),),
)
SEND_PLACEHOLDER = Remedy(
    Text("Send a placeholder", "发送占位内容"),
    Text(
        "The model loses its earlier reasoning. For histories where the real text is gone.",
        "模型会丢失之前的思考内容。适用于原文已经找不回的历史记录。",
    ),
    Probe("chatdeepseek", placeholder=True),
    (CodeSample(Text("Placeholder", "占位内容"), _PLACEHOLDER),),
)
REASONER = Remedy(
    Text("Use deepseek-reasoner", "改用 deepseek-reasoner"),
    Text(
        "The usual advice. It changes the id, not the client, and that id is retired.",
        "最常见的建议。它只换了模型 id，没有换客户端，而且这个 id 已经下线。",
    ),
    Probe("chatdeepseek", model="deepseek-reasoner"),
    (),
)
REMEDIES = (PASS_BACK, THINKING_OFF, SEND_PLACEHOLDER, REASONER)


def drop_in_source() -> str:
    """Return the drop-in chat models as one file, to copy into a project."""
    return (files("toolstep") / "langchain.py").read_text(encoding="utf-8")
