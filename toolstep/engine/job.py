"""What an action needs (`Kit`), and its state while it runs (`Job`)."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from toolstep.core.config import Endpoint, endpoint_for
from toolstep.core.redact import learn_typed_key
from toolstep.core.setup import Setup
from toolstep.core.steps import Step
from toolstep.core.text import Language, ToolstepError
from toolstep.core.wire import ReplyReader
from toolstep.engine.actions import Work
from toolstep.toolbox.tool import Tool


@dataclass(frozen=True, slots=True)
class Kit:
    """A setup, with what is never saved: the tools' code, a typed key and the language."""

    setup: Setup
    tools: Mapping[str, Tool] = field(default_factory=dict)
    key: str = field(default="", repr=False)
    language: Language = "en"
    """Of the errors that toolstep sends to the model as tool results."""

    def __post_init__(self) -> None:
        learn_typed_key(self.key.strip())  # A question that holds it is saved before any request.

    @staticmethod
    def offering(
        tools: Iterable[Tool], setup: Setup, key: str = "", language: Language = "en"
    ) -> "Kit":
        by_name = {tool.name: tool for tool in tools}
        specs = tuple(tool.spec for tool in by_name.values())
        return Kit(replace(setup, tools=specs), by_name, key, language)

    def endpoint(self) -> Endpoint:
        """Raises unless the setup has all that a request needs."""
        self.setup.check_client()
        endpoint = endpoint_for(self.setup.provider, self.setup.base_url, self.key)
        if not self.setup.model:
            raise ToolstepError("Choose a model first.", "请先选择模型。")
        return endpoint


class StoppedError(Exception):
    """Ends work without a result, because it was stopped."""


@dataclass
class Job:
    """Work in progress. Other threads watch it and cancel it."""

    kit: Kit
    save: Callable[[Step], None]
    cancel: threading.Event = field(default_factory=threading.Event)
    action: Work | None = None
    reader: ReplyReader | None = None
    """The reply that is arriving."""
