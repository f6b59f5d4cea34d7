"""A file of your own tools: toolstep schema examples/my_tools.py. Sample data."""

from langchain_core.tools import tool

SAMPLE_ORDERS = {"A20931": "shipped", "A20932": "being packed"}


@tool(parse_docstring=True)
def get_order_status(order_id: str) -> str:
    """Get the delivery status of an order. 查询订单的配送状态。

    Args:
        order_id: The order's number, such as A20931. 订单号。
    """
    return f"{order_id}: {SAMPLE_ORDERS.get(order_id, 'not found')} (sample data)"


def count_words(text: str) -> str:
    """Count the words in a text. 统计文本的单词数。

    Args:
        text: The text to count. 要统计的文本。
    """
    return str(len(text.split()))
