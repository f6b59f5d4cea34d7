"""Stock prices and news. Sample data."""

from typing import Literal

from langchain_core.tools import tool

SAMPLE_COMPANIES = [
    ("Apple", "苹果", 190.0, "opens a design studio"),
    ("Microsoft", "微软", 420.0, "adds a data centre"),
    ("Google", "谷歌", 170.0, "updates its maps"),
    ("Tesla", "特斯拉", 250.0, "extends its chargers"),
    ("Alibaba", "阿里", 85.0, "speeds up delivery"),
    ("Tencent", "腾讯", 50.0, "releases a puzzle game"),
]


def _company(name: str) -> tuple[float, str] | None:
    wanted = name.strip().lower()
    for en, zh, price, news in SAMPLE_COMPANIES:
        if wanted.startswith((en.lower(), zh)):
            return price, news
    return None


def _not_found(name: str) -> str:
    known = ", ".join(row[0] for row in SAMPLE_COMPANIES)
    return f"{name} not found. Sample companies: {known}."


@tool(parse_docstring=True)
def get_stock_price(
    company: str,
    timeframe: Literal["today", "week", "month"] = "today",
) -> str:
    """Get a company's stock price. 查询公司的股票股价。

    Args:
        company: Company name. 公司名称。
        timeframe: Period to average. 今天、本周或本月。
    """
    if not (found := _company(company)):
        return _not_found(company)
    drift = {"today": 1.0, "week": 0.98, "month": 0.95}
    price = f"{found[0] * drift[timeframe]:.2f} USD"
    return f"{company}, {timeframe}: {price} (sample 示例数据)"


@tool(parse_docstring=True)
def search_news(company: str) -> str:
    """Search for news about a company. 搜索某公司的新闻。

    Args:
        company: Company name. 公司名称。
    """
    if not (found := _company(company)):
        return _not_found(company)
    return f"{company} {found[1]}. (sample 示例数据)"


@tool
def get_news() -> str:
    """Get today's top news headlines. 获取今日头条新闻。"""
    return (
        "1. A night train line opens. 夜间列车开通。\n"
        "2. The tea harvest starts early. 春茶提前开采。\n"
        "(sample 示例数据)"
    )
