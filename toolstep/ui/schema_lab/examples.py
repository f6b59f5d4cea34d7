"""Code to start from. Each but the first shows one way that a definition goes wrong."""

from dataclasses import dataclass

from toolstep.core.text import Text


@dataclass(frozen=True, slots=True)
class Example:
    title: Text
    code: str


_IMPORT = "from langchain_core.tools import tool\n"

EXAMPLES = [
    Example(
        Text("A well-described tool", "描述清楚的工具"),
        _IMPORT
        + '''

@tool(parse_docstring=True)
def book_table(name: str, guests: int = 2) -> str:
    """Book a restaurant table. 预订餐厅座位。

    Args:
        name: Who it is for. 预订人。
        guests: How many people. 用餐人数。
    """
    return f"{name}: a table for {guests}"
''',
    ),
    Example(
        Text("No docstring and no types", "没有 docstring 和类型注解"),
        """def convert(amount, currency="CNY"):
    return f"{amount} {currency}"
""",
    ),
    Example(
        Text("A docstring with Chinese punctuation", "使用中文标点的 docstring"),
        _IMPORT
        + '''

@tool
def track_parcel(number: str) -> str:
    """查询快递的物流进度。

    参数：
        number：快递单号
    """
    return f"{number}：派送中"
''',
    ),
    Example(
        Text("A parameter named config", "名为 config 的参数"),
        _IMPORT
        + '''

@tool(parse_docstring=True)
def set_lights(room: str, config: str = "warm") -> str:
    """Set the lights in a room. 调节房间的灯光。

    Args:
        room: Which room. 房间。
        config: The scene to use. 灯光场景。
    """
    return f"{room}: {config}"
''',
    ),
    Example(
        Text("A Pydantic alias", "Pydantic 别名"),
        _IMPORT
        + '''from pydantic import BaseModel, Field


class Trip(BaseModel):
    origin: str = Field(alias="from", description="出发站")
    to: str = Field(description="到达站")


@tool(args_schema=Trip)
def train_fare(origin: str, to: str) -> str:
    """Get the fare of a train trip. 查询火车票价。"""
    return f"{origin} → {to}: 73 CNY"
''',
    ),
    Example(
        Text("A name that providers refuse", "服务商不接受的名称"),
        _IMPORT
        + '''

@tool("查询汇率")
def exchange_rate() -> str:
    """Get today's dollar rate. 查询今日美元汇率。"""
    return "7.10"
''',
    ),
    Example(
        Text("Returning a list", "返回列表"),
        _IMPORT
        + '''

@tool
def list_cities() -> list[str]:
    """List the cities that we serve. 列出服务城市。"""
    return ["北京", "杭州"]
''',
    ),
]
