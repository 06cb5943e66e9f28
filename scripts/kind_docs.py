"""Writes the table of kinds in docs/inputs.md from the registry: `python -m scripts.kind_docs`."""

import re
from pathlib import Path

from jobs_lint.kinds.records import KindRecord
from jobs_lint.kinds.registry import Record, built_in_kinds

PAGE = Path(__file__).parents[1] / "docs" / "inputs.md"
_HEAD = "| Family | Kinds |\n| --- | --- |\n"


def render() -> str:
    """The page, with its table brought up to date."""
    families: dict[str, dict[str, None]] = {}
    for record in built_in_kinds().records:
        families.setdefault(record.family, {})[_described(record)] = None
    rows = "".join(f"| {family} | {', '.join(kinds)} |\n" for family, kinds in families.items())
    return re.sub(rf"{re.escape(_HEAD)}(?:\|.*\n)*", _HEAD + rows, PAGE.read_text(encoding="utf-8"))


def _described(record: Record) -> str:
    if not isinstance(record, KindRecord):
        return record.name
    if len(record.versions) > 1:
        return f"{record.name} ({', '.join(version.name for version in record.versions)})"
    has_namesake = any(other.family != record.family for other in built_in_kinds().named(record.name))
    return record.label if has_namesake else record.name


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
