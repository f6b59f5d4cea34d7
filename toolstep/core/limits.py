"""The sizes past which toolstep refuses at once."""

from dataclasses import dataclass

from toolstep.core.text import Text, ToolstepError

JSON_DEPTH = 200

_SMALLER = Text("Make it smaller.", "请缩减后再试。")


@dataclass(frozen=True, slots=True)
class Limit:
    what: Text
    size: int
    label: str
    advice: Text = _SMALLER

    def check(self, data: str | bytes) -> None:
        """Raise if `data` takes more bytes than the limit."""
        if isinstance(data, str) and len(data) <= self.size:
            data = data.encode("utf-8", "replace")
        self.check_size(len(data))

    def check_size(self, size: int) -> None:
        if size > self.size:
            raise ToolstepError(
                f"{self.what.en} is over the limit of {self.label}. {self.advice.en}",
                f"{self.what.zh}超过了 {self.label} 的上限，{self.advice.zh}",
            )


INPUT = Limit(Text("The input", "输入内容"), 20 * 2**20, "20 MB")
REQUEST = Limit(Text("The request", "请求"), 20 * 2**20, "20 MB")
RESPONSE = Limit(
    Text("The provider's response", "服务商的响应"),
    100 * 2**20,
    "100 MB",
    Text("Check the base URL, or ask for a shorter reply.", "请检查 Base URL，或让模型缩短回复。"),
)
PYTHON = Limit(Text("The Python code", "Python 代码"), 200 * 2**10, "200 KB")
TOOL_RESULT = Limit(Text("The tool's result", "工具的返回值"), 2**20, "1 MB")


def decode(data: bytes, name: str) -> str:
    """The text of a file that a user named or uploaded."""
    INPUT.check(data)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        why = Text(
            f"{name} is not UTF-8. Save it again as UTF-8.",
            f"{name} 不是 UTF-8 编码，请另存为 UTF-8。",
        )
        if name.lower().endswith(".csv"):
            why += Text('In Excel, choose "CSV UTF-8".', "在 Excel 中请选择“CSV UTF-8”。")
        raise ToolstepError.of(why) from error
