"""Three help-desk tools with clear descriptions. Their names give nothing away. Sample data."""

from langchain_core.tools import tool


@tool
def lookup(order_id: str) -> str:
    """Track an order's parcel: where it is, and whether it has been delivered."""
    return f"{order_id} is on its way. (sample data)"


@tool
def submit(order_id: str) -> str:
    """Refund an order, so that the customer gets their money back."""
    return f"{order_id} will be refunded. (sample data)"


@tool
def fetch(order_id: str) -> str:
    """Send the customer the invoice or receipt for an order."""
    return f"The invoice for {order_id} is sent. (sample data)"
