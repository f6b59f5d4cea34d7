"""Three help-desk tools with vague descriptions. Their names give nothing away. Sample data."""

from langchain_core.tools import tool


@tool
def lookup(order_id: str) -> str:
    """Handle an order."""
    return f"{order_id} is on its way. (sample data)"


@tool
def submit(order_id: str) -> str:
    """Process an order."""
    return f"{order_id} will be refunded. (sample data)"


@tool
def fetch(order_id: str) -> str:
    """Work with an order."""
    return f"The invoice for {order_id} is sent. (sample data)"
