"""Returning JSON text. Sample data."""

import json

from langchain_core.tools import tool

SAMPLE_USERS = {
    "1001": {"name": "张三", "city": "杭州"},
    "1002": {"name": "李四", "city": "成都"},
}


@tool(parse_docstring=True)
def get_user_info(user_id: str) -> str:
    """Get a user's profile by id. 按 ID 查询用户信息。

    Args:
        user_id: The user's id, such as 1001. 用户 ID。
    """
    missing = {"error": f"no user {user_id}"}
    user = SAMPLE_USERS.get(user_id, missing)
    # Without ensure_ascii=False, Chinese becomes escapes.
    return json.dumps(
        user | {"note": "sample 示例数据"},
        ensure_ascii=False,
    )
