"""Text as tokens, each with the terms by which it can match other text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from importlib.resources import files

from toolstep.simulator.planner import literals

HAN = "[\u4e00-\u9fff]"
OPERATORS = {"add": "+加", "subtract": "-减", "multiply": "*×xXtT乘", "divide": "/÷除"}


@dataclass(frozen=True, slots=True)
class Token:
    kind: str
    """`word`, `name` (capitalised), `char` (of an unknown Chinese word), `edge` (Chinese grammar
    beside one), `filler`, `break`, `then`, `talk`, `operator`, or a value such as a `date`."""
    text: str
    start: int
    terms: frozenset[str]

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_everyday(self) -> bool:
        """Whether it is in the lexicon, and so unlikely to be part of a name."""
        is_word = self.kind == "word" and _stem(self.text.lower()) in _MEANINGS
        return is_word or self.kind == "talk" or self.text in _PLAIN


def _stem(word: str) -> str:
    if len(word) <= 3 or word == "news":
        return word
    word = re.sub(r"ies$", "y", word)
    word = re.sub(r"(?<=\w{3})(?:ings?|ed|(?<!s)s)$", "", word)
    return re.sub(r"(?<=\w{3})e$|(?<=(\w))\1$", "", word)


_LINES = files(__package__).joinpath("lexicon.txt").read_text(encoding="utf-8").splitlines()
_ROWS = [line.split() for line in _LINES if line[0] != "#"]
_GRAMMAR, _GROUPS = [frozenset(row[1:]) for row in _ROWS[:7]], _ROWS[7:]
_FILLERS, _BEFORE, _AFTER, _PLAIN, _WHOLE, COMMON, ACTIONS = _GRAMMAR
_MEANINGS: defaultdict[str, set[str]] = defaultdict(set)
for _group in _GROUPS:
    for _word in _group:
        _MEANINGS[_stem(_word.lower())].add(_group[0])
CURRENCIES = frozenset(group[0] for group in _GROUPS if group[0].isupper())
COMMON |= {_stem(word) for word in COMMON}
_KNOWN = {word for word in _MEANINGS if len(word) > 1} | _FILLERS | _WHOLE
_CHINESE = "|".join(sorted((word for word in _KNOWN if not word.isascii()), key=len, reverse=True))

_OPERAND = r"(?= ?[-(]?[\d零一二两三四五六七八九十])"
_KINDS = {
    "quote": r"\"[^\"]+\"|“[^”]+”|《[^》]+》|「[^」]+」|‘[^’]+’|\B'[^']+'\B|`[^`]+`",
    "said": r"(?:\b(?:saying|that says)\b:?|内容[是为][:：]?|[:：](?![\d/\\]))(?s:.+)",
    "url": r"https?://[!-~]*[\w/]",
    "email": r"\w[\w.+-]*@[\w-]+(?:\.[\w-]+)+",
    "date": literals.DATE,
    "time": literals.TIME,
    "operator": rf"(?:times\b|x(?= )|[+*×/÷]|(?<=[\d)])-|-(?= )|[加减乘除][上去以]?){_OPERAND}",
    "code": r"\d+(?:\.\d+){2,}|\d{3,}(?:-\d{3,})+|0\d+|\d{11,}|[~/]*[a-z_][\w-]*(?:[./][\w-]+)+"
    r"|[a-z]+[-_]?\d[\w-]*|\d+[a-z]+\d\w*|[a-z]+(?:_\w+)+",
    "number": literals.NUMBER,
    # These ask for an explanation, advice or an opinion, so no tool accounts for them.
    "talk": r"(?:why|how (?:do|does|can|should|to)(?!.* from )|what (?:if|an?|is an?)"
    r"|(?:did|have|are) you|do you (?:like|ever))\b|为什么|为何|什么[是叫]|喜欢|讨厌|觉得"
    rf"|(?:怎么|怎样|如何)(?!样)(?={HAN}{{2}})",
    "then": r"(?:and )?then\b|然后再?|接着|(?<=[，,])再",
    "break": r"(?:and|or|than|but|vs|versus)\b|比(?![较如特利亚赛萨])"
    r"|还是|或者?|以及|并且|和(?!田)|[与跟及并、,，;；.。?？!！\n]",
    "word": rf"[a-zÀ-ɏ]+|{_CHINESE}|(?P<asked>{HAN})[不没一](?P=asked)|[不没]",
    "char": HAN,
}
_SCANNER = re.compile(
    "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()), re.I | re.ASCII
)


def meanings_of(word: str) -> frozenset[str]:
    stem = _stem(word.lower())
    meanings = _MEANINGS.get(stem, set())
    return frozenset({stem, *meanings, *(["currency", "money"] if meanings & CURRENCIES else [])})


def _token(kind: str, text: str, start: int, opens: bool) -> Token:
    terms = meanings_of(text)
    if kind == "operator":
        terms = frozenset(name for name, signs in OPERATORS.items() if text[0] in signs)
    elif kind == "word" and not opens and text != text.lower() and text != "I":
        kind = "name"
    elif kind == "word" and text.lower() in _FILLERS:
        kind = "filler"
    elif kind == "word" and re.fullmatch(r"(.)[不没一]\1", text):
        kind, terms = "edge", meanings_of(text[0])  # The 冷不冷 of a question
    elif kind in {"url", "email"}:
        terms = frozenset({kind})
    return Token(kind, text, start, terms)


def _unknown(run: list[Token], is_counted: bool) -> Iterator[Token]:
    """Chinese has no spaces, so trim the grammar off an unknown word, and match it by pairs."""
    text = "".join(char.text for char in run)
    first, last = int(is_counted and text[0] in literals.MEASURES), len(run)
    while text[first : first + 1] in _BEFORE and last - first != 2:
        first += 1
    while last > first and text[last - 1] in _AFTER and last - first != 2:
        last -= 1
    is_grammar = set(text[first:last]) <= _BEFORE | _AFTER
    for at, char in enumerate(run):
        pairs = frozenset({text[max(at - 1, 0) : at + 1], text[at : at + 2], char.text})
        kind = "char" if first <= at < last and not is_grammar else "edge"
        is_alone = kind == "edge" or last - first == 1
        yield replace(char, kind=kind, terms=pairs | char.terms if is_alone else pairs)


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    run: list[Token] = []
    is_headline = not any(word.islower() for word in text.split())  # Capitals then mean little.
    for found in _SCANNER.finditer(text + "\n"):
        opens = not run and (not tokens or tokens[-1].text in ".?!\n")
        opens |= is_headline and found[0].lower() in _FILLERS
        token = _token(found.lastgroup or "", found[0], found.start(), opens)
        if run and (token.kind != "char" or token.start > run[-1].end):
            tokens += _unknown(run, any(t.kind == "number" or t.text == "几" for t in tokens[-1:]))
            run = []
        (run if token.kind == "char" else tokens).append(token)
    return tokens


def terms_of(tokens: Iterable[Token]) -> frozenset[str]:
    return frozenset(term for token in tokens for term in token.terms)


def operations(tokens: list[Token]) -> list[str]:
    """Return the arithmetic that they ask for."""
    operands = sum(token.kind == "number" for token in tokens)
    return [term for token in tokens for term in token.terms if term in OPERATORS and operands > 1]


def prose(text: str) -> list[Token]:
    """The tokens of a name or a description, in which punctuation means nothing."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[a-z])(?=\d)|[\W_]+", " ", text)
    return [token for token in tokenize(spaced.lower()) if token.kind not in {"break", "then"}]
