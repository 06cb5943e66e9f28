"""What a YAML parser's complaint usually means, in words that name the change to make."""

import re

from jobs_lint.syntax.source import Source

NO_BREAK_SPACE = "\xa0"
_ALIGN = "check that this line is indented exactly like its neighbours"
_AFTER_A_QUOTE = r"""(?s).["'][^\s"'\]}]"""
_BY_COMPLAINT = {
    "mapping values are not allowed": (
        "a key where none can start",
        "check the indentation, or quote a value that has `: ` in it",
    ),
    "expected key": ("this line does not continue the mapping above it", _ALIGN),
    "expected '-' indicator": ("this line does not continue the list above it", _ALIGN),
    "expected <document start>": ("this line is outside the document above it", _ALIGN),
    "expected ':'": ("a key with no `: ` after it", "add a colon and a space after the key"),
    "quoted scalar": ("a quote that is never closed", "close it"),
    "expected ',' or": ("a comma or a closing bracket is missing", "look for it here or just above"),
    "cannot start any token": ("a value cannot begin with this character", "quote the value"),
    "unknown escape": ("an unknown escape in double quotes", "double the backslash, or use single quotes"),
    "hexdecimal number": ("an escape in double quotes lacks its digits", "double the backslash, or use single quotes"),
    "escape of JSON's": ("kubectl takes this escape only in a JSON file", "write the character itself"),
    "text after `---`": ("a separator has more than `---` on its line", "leave only `---`, or a comment after it"),
    "found a directive": ("kubectl takes no directive", "remove this line"),
}
# The line itself often says more than the parser does.
_BY_LINE = {
    r"[ -]*\t": ("a tab indents this line", "indent with spaces"),
    r"<{7}|={7}|>{7}": ("an unresolved merge conflict", "resolve it and remove the markers"),
    r"```": ("a Markdown code fence", "remove the fence lines"),
    r" +---\s*$|--\s*$|[\u2013\u2014]+-*\s*$": ("this is not quite a separator", "write `---`, with no indentation"),
    "\ufeff": ("a byte order mark (U+FEFF) begins this line", "remove it, or put `---` on a line above it"),
    f".*{NO_BREAK_SPACE}": ("this line has a no-break space (U+00A0)", "type ordinary spaces instead"),
}


def cause_of(complaint: str, source: Source, offset: int) -> tuple[str, str]:
    """The cause, and advice."""
    start, end = source.line_span(offset)
    line, line_above = source.text[start:end], source.text[slice(*source.line_span(max(start - 1, 0)))]
    causes = [cause for pattern, cause in _BY_LINE.items() if re.match(pattern, line)]
    if f":{NO_BREAK_SPACE}" in line_above:
        causes.append(("the line above has a no-break space (U+00A0)", "type ordinary spaces instead"))
    if "expected ',' or" in complaint and source.text.startswith("?", offset):
        causes.append(("a `?` ends an unquoted value inside brackets", "quote the value"))
    if complaint.startswith("did not find expected") and re.fullmatch(
        _AFTER_A_QUOTE, source.text[offset - 2 : offset + 1]
    ):
        causes.append(("text follows a closing quote", "escape the quotes inside the value, or use the other sort"))
    causes += [cause for words, cause in _BY_COMPLAINT.items() if words in complaint]
    return causes[0] if causes else (complaint, "correct the syntax here")
