"""A plain function, an enum, and an error as text."""

import operator
from typing import Literal

from langchain_core.tools import tool


def add(a: float, b: float) -> str:
    """Add two numbers: a plus b. 求两个数相加的和。

    Args:
        a: The first number. 第一个数。
        b: The second number. 第二个数。
    """
    return f"{a + b:.15g}"


OPERATIONS = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
}
Operation = Literal["add", "subtract", "multiply", "divide"]


@tool(parse_docstring=True)
def calculator(
    operation: Operation,
    a: float,
    b: float,
) -> str:
    """Calculate with two numbers. 计算两个数的加减乘除。

    Args:
        operation: What to do. 加、减、乘或除。
        a: The first number. 第一个数。
        b: The second number. 第二个数。
    """
    # An enum, never eval. Dividing by zero raises.
    return f"{OPERATIONS[operation](a, b):.15g}"


@tool(parse_docstring=True)
def divide(a: float, b: float) -> str:
    """Divide one number by another. 求 a 除以 b 的商。

    Args:
        a: The dividend. 被除数。
        b: The divisor. 除数。
    """
    if b == 0:
        return "Error: cannot divide by zero. 除数不能为 0。"
    return f"{a / b:.15g}"
