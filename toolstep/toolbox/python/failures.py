"""Saying why a definition did not load, and what to change."""

import ast

from toolstep.core.install import install_command
from toolstep.core.text import Text
from toolstep.toolbox.execute import explain

_ADVICE = {
    "must have a docstring": Text(
        "Write a docstring, or pass description= to @tool.",
        "请补上 docstring，或给 @tool 传入 description=。",
    ),
    "invalid Google-Style docstring": Text(
        'With parse_docstring=True the docstring needs a summary, a blank line, "Args:" in '
        'English with an ASCII colon, and a "name: description" line for each parameter.',
        "使用 parse_docstring=True 时，docstring 须依次包含：摘要、一个空行、英文的“Args:”"
        "（半角冒号），以及每个参数一行的“参数名: 说明”。",
    ),
    "not found in function signature": Text(
        "Each name under Args: must be a parameter that has a type annotation.",
        "Args: 下的每个名字都必须是带类型注解的参数。",
    ),
    "Required": Text(
        "LangChain cannot convert Required or NotRequired. Use a Pydantic model with defaults.",
        "LangChain 无法转换 Required 和 NotRequired，请改用带默认值的 Pydantic 模型。",
    ),
    "JSON cannot carry": Text("Use None, or a finite number.", "请改用 None 或有限的数值。"),
    "ModuleNotFoundError": Text(
        f"Remove what uses it, or install its package: {install_command('PACKAGE')}",
        f"请删掉用到它的代码，或安装对应的包：{install_command('PACKAGE')}",
    ),
    "RanTooLong": Text(
        "This line was stopped. Is a loop endless? Move slow work into the tool's body.",
        "这一行已被终止。请检查是否有死循环，并把耗时的操作移到工具的函数体内。",
    ),
    "NotWhileLoading": Text(
        'Move it into a tool\'s body, or under if __name__ == "__main__".',
        '请把它移到工具的函数体内，或移到 if __name__ == "__main__" 之下。',
    ),
    "SystemExit": Text("The code exits here.", "代码在这里退出了。"),
    "MemoryError": Text("The code asked for too much memory.", "代码申请的内存过多。"),
    "NameError": Text("Import or define it first.", "请先导入或定义它。"),
}
_BARRIER = Text(
    "That line uses a model or waits for input, and could stop or change what follows. "
    'Move it under if __name__ == "__main__".',
    "这一行会用到模型或等待输入，还可能中止或改变后面的代码。"
    '请把它移到 if __name__ == "__main__" 之下。',
)


def failure_text(error: BaseException, node: ast.stmt | None = None) -> Text:
    message = explain(error).rstrip(".")
    text = Text(f"{message}.", f"{message}。")
    clues = message
    if isinstance(node, ast.ClassDef) and isinstance(error, TypeError):
        clues += " ".join(ast.unparse(part) for part in node.body)
    advice = next((advice for clue, advice in _ADVICE.items() if clue in clues), None)
    return text + advice if advice else text


def left_out_text(tool: str, line: int, name: str) -> Text:
    return Text(
        f"{tool} is not offered: it needs {name} from line {line}, which is left out because it "
        "uses a model or waits for input. Move that work into the tool's body, or under "
        'if __name__ == "__main__".',
        f"{tool} 不可用：它需要第 {line} 行给出的 {name}，而这一行会用到模型或等待输入，没有执行。"
        '请把这部分移到工具的函数体内，或移到 if __name__ == "__main__" 之下。',
    )


def stopped_text(tool: str, line: int, failed: bool) -> Text:
    stopped = Text(
        f"{tool} is not offered, because loading stopped at line {line}.",
        f"{tool} 不可用，因为加载在第 {line} 行中止了。",
    )
    return stopped + (Text("Fix that line.", "请先修复这一行。") if failed else _BARRIER)


def same_name_text(name: str) -> Text:
    return Text(
        f"Two tools are named {name}, and only the later is kept. Rename one.",
        f"有两个工具都叫 {name}，只保留了后一个，请给其中一个改名。",
    )


def agent_text(name: str) -> Text:
    return Text(
        f"{name} is an agent or a model, or comes from one, and toolstep runs its own loop. Name "
        "the list of tools that you give the agent instead. To see the agent's own requests, run "
        "it with toolstep debug.",
        f"{name} 是 agent、模型或它们的结果，而 toolstep 运行的是自己的循环。请改为指定传给 agent "
        "的工具列表；如需查看 agent 自己发出的请求，请用 toolstep debug 运行它。",
    )


def factory_text(name: str) -> Text:
    return Text(
        f"{name} makes tools, and is not one. Add TOOLS = {name}(...) to the file, and name TOOLS.",
        f"{name} 用来创建工具，本身不是工具。请在文件中加上 TOOLS = {name}(...)，再指定 TOOLS。",
    )


def no_tool_text(name: str, *, defined: bool) -> Text:
    if not defined:
        return Text(f"It defines nothing named {name}.", f"其中没有定义 {name}。")
    return Text(
        f"{name} is not a tool, a list of tools or a toolkit.",
        f"{name} 不是工具、工具列表或 toolkit。",
    )


def wrapped_text(name: str) -> Text:
    return Text(
        f"Another decorator wraps the tool {name}, so it is no longer a tool. "
        "Put @tool outermost, above decorators such as @retry.",
        f"工具 {name} 被另一个装饰器包裹，已经不再是工具。"
        "请把 @tool 放在最外层，即 @retry 等装饰器的上方。",
    )
