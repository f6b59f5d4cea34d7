"""Importing a pasted request, faults and all."""

import time
from dataclasses import replace

from toolstep.core.branch import Branch
from toolstep.core.config import check_address, configured_key
from toolstep.core.from_request import messages_from, run_from, setup_from
from toolstep.core.json import Json
from toolstep.core.profiles import DEEPSEEK, Profile
from toolstep.core.run import Run
from toolstep.core.setup import Setup
from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import WIRES
from toolstep.doctor.check import check
from toolstep.doctor.infer import chosen_profile
from toolstep.doctor.paste import Paste

_SIMULATED = Text(
    "No key is set for this request's address, so it goes on with the simulator, which refuses "
    "what DeepSeek refuses but is no language model.",
    "这个请求的地址没有配置密钥，因此将在模拟器上继续。模拟器的拒绝规则与 DeepSeek 一致，"
    "但它不是大模型。",
)
_GAPS = Text(
    "Parts of the request were cut off or computed, and stand as gaps.",
    "请求中有内容被截断或由代码计算，这些位置保留为空缺。",
)
_MESSAGES_ONLY = Text(
    "This was only the messages, so the model is a guess.", "导入内容只有消息列表，模型是推测的。"
)


def from_paste(paste: Paste, provider: str | None = None) -> tuple[Run, tuple[Text, ...]]:
    """Return a run whose next request is the pasted one, and notes on any difference."""
    if paste.request is None:
        raise ToolstepError(
            "This holds an error or a reply, but no request. Import the request that led to it.",
            "这里只有报错或回复，没有请求。请导入对应的那个请求。",
        )
    if paste.unspoken:
        raise ToolstepError(
            f"This request is in the {paste.unspoken} format, which toolstep does not speak.",
            f"这个请求使用 {paste.unspoken} 格式，toolstep 不支持该格式。",
        )
    request, profile = paste.request, chosen_profile(provider, paste.url, paste.model, paste.api)
    profile = profile.speaking(profile.api)  # Raises if the provider does not speak the format.
    wire, history = WIRES[profile.api], WIRES[profile.api].keys.history
    items = request.get(history)
    listed = isinstance(items, list) and all(isinstance(item, dict) for item in items)
    if not listed and not (isinstance(items, str) and wire.split(request)[1]):
        raise ToolstepError(
            f"To be imported, {history} must be a list of objects. The doctor shows which is not.",
            f"{history} 必须是对象列表才能导入。可以用诊断功能查看是哪一条有问题。",
        )
    messages = messages_from(request, wire)
    iterations = Branch(messages).iterations
    setup = _setup(request, profile, paste.url, iterations)
    if simulated := _suits_the_simulator(setup, {"model": setup.model} | request):
        setup = replace(setup, provider="simulator", base_url="")

    run = run_from(messages, setup, "import", time.time())
    notes = {_GAPS: paste.has_gaps, _MESSAGES_ONLY: paste.messages_only, _SIMULATED: simulated}
    return run, tuple(note for note, applies in notes.items() if applies)


def _setup(request: Json, profile: Profile, url: str, iterations: int) -> Setup:
    if url:
        check_address(url)
    setup = setup_from({"model": profile.default_model} | request, profile, url)
    return setup.changed(
        keep_forcing=setup.keep_forcing and iterations > 0,
        max_iterations=setup.protection.max_iterations + iterations,
    )


def _suits_the_simulator(setup: Setup, request: Json) -> bool:
    """Whether there is no key to go on with, and the simulator would judge as DeepSeek does."""
    if setup.profile.name != DEEPSEEK.name or (
        not setup.base_url and configured_key(setup.provider)
    ):
        return False
    simulated = check(request, DEEPSEEK, DEEPSEEK.base_url, setup.api)
    if any(f.rule == "model-unknown" and f.severity == "error" for f in simulated):
        return False
    return simulated == check(request, DEEPSEEK, setup.base_url or DEEPSEEK.base_url, setup.api)
