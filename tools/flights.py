"""A well-described tool. Sample data."""

from langchain_core.tools import tool


@tool(parse_docstring=True)
def search_flights(
    origin: str,
    destination: str,
    date: str,
) -> str:
    """Search flights between two cities. 查询航班和机票。

    Args:
        origin: City to fly from. 出发城市。
        destination: City to fly to. 到达城市。
        date: Day of departure, YYYY-MM-DD. 出发日期。
    """
    return (
        f"{origin} → {destination}, {date}: "
        "TS101 at 08:30 for 980 CNY, "
        "TS205 at 17:45 for 760 CNY (sample 示例数据)"
    )
