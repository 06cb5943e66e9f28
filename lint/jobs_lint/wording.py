"""Small helpers for writing messages."""

from collections.abc import Iterable
from itertools import islice

_LONGEST_QUOTE = 80
_MOST_CHOICES = 200


def code(value: object) -> str:
    """A value as a message shows it: in backticks, on one line and of bounded length."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if not text:
        return '`""`'
    line = text.split("\n", 1)[0]
    return f"`{line}`" if line == text and len(line) <= _LONGEST_QUOTE else f"`{line[:_LONGEST_QUOTE]}…`"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}{'es' if noun.endswith(('s', 'x')) else 's'}"


def listing(values: Iterable[object], last: str = "or", most: int = 8) -> str:
    words = [code(value) for value in values]
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def closest(word: str, choices: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The choice that `word` is most likely a slip for."""
    from difflib import get_close_matches  # only a run with findings pays for the import

    by_lower = {choice.lower(): choice for choice in choices if choice != word}
    matches = get_close_matches(word[:_LONGEST_QUOTE].lower(), by_lower, 1, cutoff)
    return by_lower[matches[0]] if matches else None


def suggest(word: object, choices: Iterable[str], verb: str = "use") -> str:
    """Advice for a word that is not among the choices: the likely one, or else all of them."""
    # Going through thousands of names for each of thousands of findings would be quadratic.
    options = list(islice(choices, _MOST_CHOICES + 1))
    if len(options) > _MOST_CHOICES:
        return "check the spelling"
    if guess := closest(str(word), options):
        return f"did you mean {code(guess)}?"
    return f"{verb} {listing(options)}" if options else ""
