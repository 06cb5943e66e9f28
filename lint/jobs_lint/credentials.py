"""Tells credentials from other values, for the rule that reports them and for reports that must hide them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise

from jobs_lint.syntax.nodes import Node, Scalar, written
from jobs_lint.syntax.parser import Repeat

_NAME = (
    r"(?i:(?<!eos_)(?<!bos_)(?<!pad_)(?<!unk_)(?<!sep_)(?<!cls_)(?<!mask_)(?<!per_)token"
    r"|secret|password|passwd|passphrase|_pass|(?<=[a-z0-9])[_-]pwd|credentials?|secret_key_base"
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
    *("token", "secret", "pass", "pwd", "auth", "credential", "login", "bearer", "://", "_key", "-key"),
    *("apikey", "accesskey", "privatekey", "licensekey", "accountkey", "wandbkey"),
)
_SWITCHES = ("true", "false")
_DESCRIBING_KEYS = ("type", "description", "optional", "mountPath", "image", "key")  # beside a secret's `name`
# People leave a `/` or an `@` in a password unescaped. Digits up to a `/` are a port, and `@sha256` pins an image.
_IN_URL = r"""://[^\s:/@]{0,99}:(?!\d{1,5}(?:[/?,;]))(?P<password>[^\s"']{1,999})@(?!sha256:)"""
# A short flag is a password's only for some programs. The words may be a shell's or a list's.
_NEXT_LINE = r"""(?:(?<=[,\\])|(?=\s{1,99}-))(?:\r\n?|\n)[ \t]{0,99}(?:- )?["']?"""  # of the same command
_GAP = rf"""(?=[\s"',\\])[ \t"',\\]{{0,99}}(?:{_NEXT_LINE})?"""
_ARGUMENTS = rf"""(?:{_GAP}[^\s"',\\;&|]{{1,99}}(?![^\s"',\\;&|])){{0,12}}?{_GAP}"""
_AFTER_SHORT_FLAG = (
    rf"""\b(?:login|mongo\w{{0,9}}){_ARGUMENTS}-p(?:=|["']?,?[\s\\]{{1,99}}(?:- )?){_VALUE}""",
    rf"""\bsshpass{_GAP}-p["']?,?\s{{0,99}}(?:- )?{_VALUE}""",
    rf"""\b(?:mysql|mariadb)[\w-]{{0,9}}{_ARGUMENTS}-p(?!["'][,\]]){_VALUE}""",
    rf"""\bredis-cli{_ARGUMENTS}-a["']?,?\s{{1,99}}(?:- )?{_VALUE}""",
    rf"""\bcurl{_ARGUMENTS}(?:-u|--user)=?(?:{_GAP})?[^\s:"']{{0,99}}:{_VALUE}""",
)
_PROGRAMS = ("login", "mongo", "sshpass", "mysql", "mariadb", "redis-cli", "curl")
# Reports also hide the value of a name that goes on, unless its end says that it only tells where the secret is.
_LONGER_NAME = rf"{_NAME}(?i:(?![_-](?:name|file|path|dir|ref|env|type|stdin)\b)\d{{0,9}}(?:[_-]\w{{1,30}})?)"
_ASSIGNED = rf"(?P<name>{_NAME})=" + _VALUE
# Hiding too much costs little, so reports also hide these less certain forms.
_DOUBTFUL = (
    rf"""{_NAME}[\\"']{{0,2}}:[ \t]{{0,9}}{_VALUE}""",
    rf"""{_NAME}[,\s\\"'-]{{1,99}}(?i:value)[\\"']{{0,2}}:[ \[]{{0,9}}{_VALUE}""",
    rf"""-(?:-|(?<![\w-]-))[\w-]{{0,30}}(?:{_NAME}|pass|pwd)(?:=|["']?,?[\s\\]{{1,99}}(?:- )?){_VALUE}""",
    rf"{_LONGER_NAME}={_VALUE}",
    rf"(?i:authorization: {{0,9}}(?:basic|token) {{1,9}}){_VALUE}",
    r"://[^\s:/@]{0,99}:(?P<password>\d{1,5}/[^\s/@]{1,999})@(?!sha256:)",
    rf"(?:login(?: (?!-u |--user)--?[\w-]{{1,30}}){{0,5}}|Bearer) {{1,9}}(?!-){_VALUE}",
    r"://(?P<user>[^\s:/@]{8,999})@",
)


@lru_cache(maxsize=1024)
def is_secret_name(name: str) -> bool:
    return bool(re.search(rf"{_NAME}(?:_?\d+)?$", name[-40:]))


@lru_cache(maxsize=1024)
def _may_be_secret_name(name: str) -> bool:
    return bool(re.search(rf"(?:{_LONGER_NAME}|(?i:^pass|[_-]pw|[_-]key|[_-]auth|[_-]pat))$", name[-80:]))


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
    patterns = [_ASSIGNED, *(_AFTER_SHORT_FLAG if any(program in text for program in _PROGRAMS) else ())]
    matches = (found for pattern in patterns for found in re.finditer(pattern, text))
    values = (found["double"] or found["single"] or found["bare"] for found in matches)
    return "a credential" if any(map(is_real_value, values)) else None


def passwords_after_short_flags(words: Sequence[Node]) -> set[Node]:
    """The words of a command that follow a flag such as the `-p` of `docker login`."""
    texts = [word.text if re.fullmatch(r"\S+", word.text) else "$_" for word in words]  # a script is read by itself
    line, starts = " ".join(texts), [0, *accumulate(len(text) + 1 for text in texts)]
    matches = (found for pattern in _AFTER_SHORT_FLAG for found in re.finditer(pattern, line))
    return {words[bisect_right(starts, found.end() - 1) - 1] for found in matches if is_real_value(found["bare"] or "")}


def spans_in_text(text: str, start: int, end: int, *, certain: bool = False) -> Iterator[tuple[int, int]]:
    lowered = text[start:end].lower()
    patterns = [_TOKEN] if any(word in lowered for word in _TOKEN_STARTS) else []
    if any(word in lowered for word in _CUES):
        patterns += [_IN_URL, _ASSIGNED, *(() if certain else _DOUBTFUL)]
    if any(program in lowered for program in _PROGRAMS):
        patterns += _AFTER_SHORT_FLAG
    for pattern in patterns:
        for found in re.compile(pattern).finditer(text, start, end):
            if found.lastgroup != "bare" or (found["bare"][0] not in "{[$" and found["bare"] not in _SWITCHES):
                yield found.span(found.lastgroup or 0)


def values_in_tree(nodes: Iterable[Node], repeats: Sequence[Repeat]) -> Iterator[Node]:
    """The values that their keys or neighbours show to be secret, and also those that a repeated key replaced."""
    lost: dict[Node, list[Node]] = {}
    for repeat in repeats:
        lost.setdefault(repeat.mapping, []).append(repeat.lost)
    in_lost = (node for repeat in repeats for node in repeat.lost.walk())

    def entries_of(mapping: Node) -> list[Node]:
        return [written(entry) for entry in (*mapping.entries, *lost.get(mapping, ()))]

    for node in chain(nodes, in_lost):
        entries = entries_of(node)
        values = [*_by_name(entries), *_after_flags(node)]
        if any(entry.name == "kind" and entry.text == "Secret" for entry in entries):
            values += [one for entry in entries if entry.name in ("data", "stringData") for one in entries_of(entry)]
        yield from (value for value in values if value and value.text not in _SWITCHES)


def _by_name(entries: list[Node]) -> list[Node]:
    leaves = [entry for entry in entries if not entry.fields and entry.name.lower() != "name"]
    if any(entry.name.lower() == "name" and _may_be_secret_name(entry.text) for entry in entries):
        return [entry for entry in leaves if entry.name not in _DESCRIBING_KEYS]
    return [entry for entry in leaves if is_secret_name(entry.name) or _is_secret_variable(entry.name)]


def _is_secret_variable(key: str) -> bool:
    return key.isupper() and _may_be_secret_name(key)


def _after_flags(words: Node) -> list[Node]:
    """A mapping, such as a pipeline's `{inputValue: token}`, only says where the value comes from."""
    pairs = pairwise(map(written, words.items))
    return [word for flag, word in pairs if type(word) is Scalar and flag.text[:1] == "-" and is_secret_name(flag.text)]
