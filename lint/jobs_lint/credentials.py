"""Tells credentials from other values, for the rule that reports them and for reports that must hide them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from jobs_lint.syntax.nodes import Node, written

_NAME = (
    r"(?i:(?<!eos_)(?<!bos_)(?<!pad_)(?<!unk_)(?<!sep_)(?<!cls_)(?<!mask_)(?<!per_)token"
    r"|secret|password|passwd|passphrase|_pass|credentials?|secret_key_base"
    r"|(?:api|access|secret|private|license|account|wandb)[_-]?key)"
)
_TOKEN = (
    r"\b(?:hf_[A-Za-z0-9]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}"
    r"|glpat-[\w-]{20,}|sk-[\w-]{32,}|xox[abprs]-[\w-]{10,}|AIza[\w-]{35}|nvapi-[\w-]{30,})"
)
_VALUE = r"""\\?(?:"(?P<double>[^"\n]{1,999})"|'(?P<single>[^'\n]{1,999})'|(?P<bare>[^\s"',\]}|>]+))"""
# The patterns are slow, and text with none of these words cannot match them.
_TOKEN_STARTS = (
    "hf_",
    "akia",
    "asia",
    *(f"gh{sort}_" for sort in "pousr"),
    "_pat_",
    "glpat",
    "sk-",
    "xox",
    "aiza",
    "nvapi",
)
_CUES = (
    *("token", "secret", "pass", "credential", "login", "bearer", "://", "_key", "-key"),
    *("apikey", "accesskey", "privatekey", "licensekey", "accountkey", "wandbkey"),
)
_SWITCHES = ("true", "false")
_IN_URL = r"://[^\s:/@]{0,99}:(?P<password>[^\s@/]{1,999})@"
_ASSIGNED = rf"(?P<name>{_NAME})=" + _VALUE
# Hiding too much costs little, so reports also hide these less certain forms.
_DOUBTFUL = (
    rf"""{_NAME}[\\"']{{0,2}}:[ \t]{{0,9}}{_VALUE}""",
    rf"""{_NAME}[,\s\\"'-]{{1,99}}(?i:value)[\\"']{{0,2}}:[ \[]{{0,9}}{_VALUE}""",
    rf"""--[\w-]{{0,30}}{_NAME}["']?,?\s{{1,99}}(?:- )?{_VALUE}""",
    rf"(?:login(?: --?[\w-]{{1,30}}){{0,5}}|Bearer) {{1,9}}{_VALUE}",
    r"://(?P<user>[^\s:/@]{8,999})@",
)


@lru_cache(maxsize=1024)
def is_secret_name(name: str) -> bool:
    return bool(re.search(rf"{_NAME}$", name[-40:]))


def is_real_value(text: str) -> bool:
    """False for what only stands for a secret: a path, a switch, a reference or a blank to fill in."""
    stand_in = r"(?i)true|false|none|null|[01]|x+|\*+|\.\.\.|(?:your|my|change|replace|insert|todo|dummy|example).*"
    return bool(text) and text[0] not in "/~$<{" and not re.fullmatch(stand_in, text)


def secret_in(text: str) -> str | None:
    """What sort of credential a string plainly holds."""
    if re.search(_TOKEN, text):
        return "an access token"
    if any(is_real_value(found["password"]) for found in re.finditer(_IN_URL, text)):
        return "a password in a URL"
    values = (found["double"] or found["single"] or found["bare"] for found in re.finditer(_ASSIGNED, text))
    return "a credential" if any(map(is_real_value, values)) else None


def spans_in_text(text: str, start: int, end: int, *, certain: bool = False) -> Iterator[tuple[int, int]]:
    lowered = text[start:end].lower()
    patterns = [_TOKEN] if any(word in lowered for word in _TOKEN_STARTS) else []
    if any(word in lowered for word in _CUES):
        patterns += [_IN_URL, _ASSIGNED, *(() if certain else _DOUBTFUL)]
    for pattern in patterns:
        for found in re.compile(pattern).finditer(text, start, end):
            if found.lastgroup != "bare" or (found["bare"][0] not in "{[$" and found["bare"] not in _SWITCHES):
                yield found.span(found.lastgroup or 0)


def spans_in_tree(nodes: Iterable[Node]) -> Iterator[tuple[int, int]]:
    for node in nodes:
        values = [entry for entry in node.entries if is_secret_name(entry.name) and not written(entry).fields]
        if any(entry.name.lower() == "name" and is_secret_name(written(entry).text) for entry in node.entries):
            values += [entry for entry in node.entries if entry.name.lower() != "name" and not written(entry).fields]
        values += [value for flag, value in pairwise(node.items) if flag.text[:1] == "-" and is_secret_name(flag.text)]
        if node["kind"].text == "Secret":
            values += [*node["data"].entries, *node["stringData"].entries]
        for value in map(written, values):
            if value and value.text not in _SWITCHES:
                yield value.start, value.end
