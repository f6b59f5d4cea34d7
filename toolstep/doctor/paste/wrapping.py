"""Undoing what terminals, logs, shells and exports do to the text that passes through them."""

import html
import re

from toolstep.core.json import dumps
from toolstep.core.wire.reader import joined

_COLOUR = re.compile(r"\x1b\[[\d;]*+m")
_TIMESTAMP = r"\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:[\d:.,+Z]++\]? "
_MARGIN = re.compile(rf"^(?:> ?|[\w.-]++ ++\| (?:{_TIMESTAMP})?|{_TIMESTAMP})", re.MULTILINE)
"""What a Markdown quote, `docker compose logs` or a CI log puts before each line."""

DATA_FLAG = r"(?<!\S)(?:-d|--data[\w-]{0,9}|--json)[ =]?"
_SHELL_QUOTING = re.compile(rf"""({DATA_FLAG})\$'((?:[^'\\]++|\\.)*+)'?|'\\''|'"'"'""", re.DOTALL)
"""A body in `$'…'`, or a quote inside plain single quotes."""
_ESCAPE = re.compile(
    r"(?P<bytes>(?:\\x[\da-fA-F]{2}|\\[0-3][0-7]{2})++)"
    r"|\\(?P<code>u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})"
    r"""|(?P<continued>\\\n *+)|\\(?P<letter>[abfnrtv\\'"/ ])"""
)
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))

_ESCAPED_KEY = re.compile(r'(?:role|content|messages|input)(`"|""|&quot;|&#34;)')
_IN_POWERSHELL = re.compile(r'"(\s*+[\[{](?:[^"`]++|`.)*+)"?', re.DOTALL)
_POWERSHELL_ESCAPE = re.compile(r"`(.)|\$\(\[char\](\d{1,5})\)", re.DOTALL)
_IN_CSV = re.compile(r'"(\s*+[\[{](?:[^"]++|"")*+)"?')


def cleaned(text: str) -> str:
    """Valid Unicode with plain line ends, and no BOM, colours or margins."""
    text = text.encode("utf-8", "replace").decode().removeprefix("\ufeff")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _MARGIN.sub("", _COLOUR.sub("", text))


def unwrapped(text: str) -> str:
    """A curl command without the kinds of shell quoting that are unlike a string literal's."""
    if "curl" not in text:
        return text
    if re.search(r'curl(\.exe)? \^"', text):
        return re.sub(r"\^(.)", r"\1", text, flags=re.DOTALL)
    return _SHELL_QUOTING.sub(
        lambda s: f"{s[1]}'{unescaped(s[2], binary=True)}'" if s[1] else "'", text
    )


def unescaped(text: str, *, binary: bool = False) -> str:
    """Undo the escapes of JSON, Python and bash. If `binary`, escaped bytes are UTF-8."""

    def characters(escape: re.Match[str]) -> str:
        if escape["bytes"]:
            latin = escape[0].encode().decode("unicode_escape")
            return latin.encode("latin-1").decode(errors="replace") if binary else latin
        if escape["code"]:
            return chr(int(escape["code"][1:], 16))
        # YAML indents the rest of a continued line.
        return "" if escape["continued"] else _CONTROLS.get(escape["letter"], escape["letter"])

    # JSON writes a character beyond U+FFFF as two escapes, which need joining.
    return str(joined(_ESCAPE.sub(characters, text)))


def requoted(text: str) -> str:
    """JSON whose quotes are escaped as in PowerShell, CSV or HTML, made readable. Else ""."""
    if not (key := _ESCAPED_KEY.search(text)):
        return ""
    if key[1] == '`"':
        return _IN_POWERSHELL.sub(lambda s: dumps(_POWERSHELL_ESCAPE.sub(_character, s[1])), text)
    if key[1] == '""':
        return _IN_CSV.sub(lambda cell: dumps(cell[1].replace('""', '"')), text)
    return html.unescape(text)


def _character(escape: re.Match[str]) -> str:
    if escape[2]:  # As a JSON escape, so that the halves of an emoji are joined.
        return f"\\u{int(escape[2]):04x}"
    return _CONTROLS.get(escape[1], escape[1])
