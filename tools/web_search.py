"""An async tool. Sample data."""

import asyncio

from langchain_core.tools import tool


@tool(parse_docstring=True)
async def async_search(query: str) -> str:
    """Search the web for a topic. 在网上搜索资料。

    Args:
        query: What to search for. 搜索关键词。
    """
    await asyncio.sleep(0.2)  # Stands in for the network.
    return f"3 pages mention {query}. (sample 示例数据)"
