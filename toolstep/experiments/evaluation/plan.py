"""What an evaluation will ask, checked and priced before anything is paid for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from toolstep.core.branch import Branch
from toolstep.core.config import shared_host
from toolstep.core.json import dumps
from toolstep.core.limits import INPUT, Limit
from toolstep.core.redact import redact
from toolstep.core.setup import Protection, Setup, Simulation, ToolSpec
from toolstep.core.text import Text, ToolstepError
from toolstep.core.wire import Usage
from toolstep.experiments.evaluation.case import Case, Tools
from toolstep.experiments.evaluation.history import branch_of
from toolstep.toolbox.tokens import estimate_tokens
from toolstep.toolbox.tool import properties_of

MOST_REQUESTS = 100_000
MOST_REQUESTS_SHARED = 200
RETRIES = 4

_SHARED_SIZE = Limit(Text("An evaluation on a shared server", "共享模式下的评测"), 2**17, "128 KB")
_NO_TOOL = {"none", "null", "n/a", "-", "无"}
_REPLY, _THINKING_REPLY = 80, 480  # Typical lengths, in tokens.

Slot = tuple[int, int]
"""The index of a case in the suite, and of a trial among that case's trials."""


@dataclass(frozen=True, slots=True)
class Plan:
    setup: Setup
    cases: tuple[Case, ...]
    trials: int
    """How many times each case is asked."""
    address: str

    @property
    def requests(self) -> int:
        return len(self.cases) * self.trials

    @property
    def slots(self) -> list[Slot]:
        """Every trial, round by round, so that stopping early still covers every question."""
        return [(case, n) for n in range(self.trials) for case in range(len(self.cases))]

    @property
    def fingerprint(self) -> str:
        return sha256(dumps(self).encode()).hexdigest()

    def branch_for(self, case: int) -> Branch:
        """Return the conversation that each trial of a case sends."""
        return branch_of(self.cases[case].conversation, self.setup)


def plan_for(setup: Setup, cases: Sequence[Case], trials: int) -> Plan:
    """Check a suite against the tools, and plan it. Faults and a forced choice are left out.

    Secrets are masked, as in a run, so that what is saved, resumed and paired is what was sent.
    """
    if not cases:
        raise ToolstepError("The suite has no questions.", "测试集中没有问题。")
    if not setup.tools:
        raise ToolstepError("Choose the tools to offer.", "请选择要提供给模型的工具。")
    most = MOST_REQUESTS_SHARED if shared_host() else MOST_REQUESTS
    if (requests := len(cases) * trials) > most:
        raise ToolstepError(
            f"{requests:,} requests are over the limit of {most:,}. Use fewer questions or trials.",
            f"{requests:,} 次请求超过了 {most:,} 次的上限，请减少问题或试验次数。",
        )
    asked = replace(
        setup,
        client="exact",
        tools=tuple(ToolSpec(tool.schema, api=tool.api) for tool in setup.tools),
        tool_choice="auto",
        keep_forcing=False,
        system=setup.system_prompt,
        stream=setup.thinks,  # Long thought would otherwise be a long silence, and time out.
        protection=Protection(provider_retries=RETRIES),
        simulation=Simulation(),
    )
    asked = replace(asked, thinking=asked.thinking_sent)  # Equal requests make equal plans.
    tools = {tool.name: tool for tool in asked.tools}
    plan = redact(Plan(asked, tuple(_fitted(case, tools) for case in cases), trials, setup.address))
    size_limit().check(dumps(plan))
    return plan


def size_limit() -> Limit:
    """Return the most that a suite and its tools may hold."""
    return _SHARED_SIZE if shared_host() else INPUT


def _fitted(case: Case, tools: dict[str, ToolSpec]) -> Case:
    """Return the case with its tools' exact names. Refuse one that no reply could meet."""

    def fault(en: str, zh: str) -> ToolstepError:
        question = case.question[:60]
        return ToolstepError(f"The question “{question}” {en}", f"问题“{question}”{zh}")

    def named(names: Iterable[str]) -> Tools:
        found = set()
        for name in names:
            alike = [name] if name in tools else [n for n in tools if n.lower() == name.lower()]
            if len(alike) != 1 and name.lower() not in _NO_TOOL:
                raise fault(
                    f"names the tool {name}, which is not offered. Offered: {', '.join(tools)}. "
                    "Add your own with --tools-file, or under My tools in the Schema lab.",
                    f"用到的工具 {name} 没有提供给模型。已提供：{'、'.join(tools)}。"
                    "自己的工具可以用 --tools-file 或 Schema 实验室的“我的工具”添加。",
                )
            found.update(alike)
        return tuple(sorted(found))

    (expected, *others), forbidden = dict.fromkeys(map(named, case.picks)), named(case.forbidden)
    accepted = set(expected).union(*others)
    for name in accepted & set(forbidden):
        raise fault(f"both expects and forbids {name}.", f"既期望又禁用了 {name}。")
    takes = [properties_of(tools[name].parameters).keys() for name in accepted]
    for wanted in case.arguments:
        if not any(wanted.keys() <= names for names in takes):
            raise fault(
                f"expects the arguments {', '.join(wanted)}, which no expected tool takes.",
                f"的期望参数 {'、'.join(wanted)} 不属于任何一个期望工具。",
            )
    return replace(case, expected=expected, forbidden=forbidden, alternatives=tuple(others))


def estimated_usage(setup: Setup, questions: Iterable[str]) -> Usage:
    """Estimate the tokens of one request per question, with no cache hit and a typical reply."""
    preamble = sum(estimate_tokens(tool.schema) for tool in setup.tools)
    preamble += estimate_tokens({"system": setup.system_prompt})
    asked = Counter(questions)
    prompt = sum(n * (preamble + estimate_tokens({"user": text})) for text, n in asked.items())
    return Usage(prompt, asked.total() * (_THINKING_REPLY if setup.thinks else _REPLY))
