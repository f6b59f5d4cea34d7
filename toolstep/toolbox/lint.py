"""Everything that is wrong with a set of tools."""

from collections.abc import Sequence

from toolstep.core.findings import Finding
from toolstep.core.profiles import Profile
from toolstep.toolbox.tool import Tool


def lint(tools: Sequence[Tool], profile: Profile, base_url: str = "") -> dict[str, list[Finding]]:
    return {tool.name: list(tool.traps()) for tool in tools}
