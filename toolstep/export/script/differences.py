"""What a run did that its exported script does not."""

from collections.abc import Container, Iterator

from toolstep.clients.request import exact_history
from toolstep.core.branch import Branch
from toolstep.core.setup import Setup
from toolstep.core.steps import Exchange, Failure, Message, Settings, ToolResult, role_of

# Any other setting is reported, so that one added later cannot be dropped in silence.
_REPRODUCED = {
    *("provider", "model", "base_url", "borrowed", "api", "provider_retries", "max_iterations"),
    *("tools", "tool_choice", "keep_forcing", "thinking", "effort", "extra"),
    *("system", "recovery_prompt", "stream"),
}


def differences(branch: Branch, with_code: Container[str]) -> Iterator[str]:
    """Yield a sentence for each. `with_code` names the tools that the script can run."""
    setup, steps = branch.setup, branch.steps
    yield "Tools have no timeout and no graph state, and LangChain alone checks their arguments."
    if setup.stream or setup.extra.get("stream"):
        yield "Streaming. The script asks for whole replies."
    for name in setup.differences(Setup()):
        if name not in _REPRODUCED:
            yield f"The setting {name} = {setup.get(name)!r}."
    earlier = (step.setup for step in steps if isinstance(step, Settings))
    if changed := sorted({name for other in earlier for name in setup.differences(other)}):
        yield f"Earlier values of {', '.join(changed)}. The last ones hold for every question."
    if names := [tool.name for tool in setup.tools if tool.name not in with_code]:
        yield f"The results of {', '.join(names)}. The script has no code for them, and asks you."
    if exact_history(branch) != branch.history:
        yield "The placeholder for a reply without reasoning. The script sends each as it came."
    if any(isinstance(step, Exchange) and step.edited for step in steps):
        yield "Edited requests. The script builds each request itself."
    results = (step for step in steps if isinstance(step, ToolResult))
    if any(step.edited or step.outcome in ("supplied", "denied") for step in results):
        yield "Tool calls that you edited, denied or answered. The script runs what the model asks."
    if any(step.injected or isinstance(step, Failure) for step in steps):
        yield "Failed attempts and injected faults."
    if any(isinstance(step, Message) and role_of(step) in ("assistant", "tool") for step in steps):
        yield "The calls before a turn's last typed or imported message. They are written out."
