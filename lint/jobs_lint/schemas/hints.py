"""Works out what an unknown key was meant to be: dated, misspelt, or at the wrong level."""

from itertools import islice
from typing import NamedTuple

from jobs_lint.fixes.edits import Fix, Move, Rename, safe_fix
from jobs_lint.schemas.shapes import Shape
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import dotted
from jobs_lint.wording import closest, code, listing

Trail = list[tuple[Node, Shape]]

# What took the place of a field in other releases.
_OVERRIDES = ("podSpecOverrides", "podTemplateOverrides", "runtimePatches")
_SUCCESSORS = {
    "TrainJobSpec.labels": "set it through `runtimePatches`",
    "TrainJobSpec.annotations": "set it through `runtimePatches`",
    "TorchMLPolicySource.numProcPerNode": "remove it, and set a number on the TrainJob if `auto` will not do",
    "TorchMLPolicySource.elasticPolicy": "remove it: it was never implemented",
}
_DEEPEST_HINT = 3


class Hint(NamedTuple):
    message: str
    help: str
    meant: tuple[Node, str] | None = None  # the mapping and key that the author had in mind
    fix: Fix | None = None
    target: str = ""


def explain(entry: Node, trail: Trail) -> Hint:
    """`trail` holds the mappings above the entry, outermost first, with their shapes."""
    mapping, shape = trail[-1]
    name, unused = entry.name, [field for field in shape.fields if field not in mapping.fields]
    if dated := _dated(entry, mapping, shape):
        return dated
    if same := next((field for field in unused if _letters(field) == _letters(name)), None):
        message = f"unknown field {code(name)}: it is spelt {code(same)}"
        return Hint(message, f"rename it to {code(same)}", (mapping, same), safe_fix(Rename(entry, same)))
    guess = closest(name, unused, cutoff=0.86)
    if not guess and (misplaced := _belongs_below(entry, mapping, shape) or _belongs_above(entry, trail)):
        return misplaced
    if guess := guess or closest(name, unused):
        return Hint(f"unknown field {code(name)}: did you mean {code(guess)}?", f"use {code(guess)}", (mapping, guess))
    where = f"in {code(mapping.name)}" if mapping.name else "here"
    maps = [field for field, child in shape.fields.items() if child.values and child.values.scalar_types]
    if maps and not entry.fields:
        return Hint(f"unknown field {code(name)} {where}", f"indent it under {listing(maps)}, or remove it")
    fields = f"; the fields {where} are {listing(shape.fields, 'and')}" if shape.fields else ""
    return Hint(f"unknown field {code(name)} {where}", f"remove it{fields}")


def _letters(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _dated(entry: Node, mapping: Node, shape: Shape) -> Hint | None:
    if entry.name not in shape.all_fields:
        return None
    schema_release, field, name = shape.schema_release, shape.all_fields[entry.name], code(entry.name)
    siblings = schema_release.siblings()
    having = [sibling.release for sibling in siblings if sibling.has(field, shape.file)]
    if not having:
        message = f"{name} is not a field of this template in the {schema_release.file} CRD"
        return Hint(message, "remove it", (mapping, entry.name))
    if len(having) == 1:
        span = f"only in {schema_release.file} {dotted(having[0])}"
    elif having[0] > schema_release.release:
        span = f"only from {schema_release.file} {dotted(having[0])}"
    else:
        span = f"only until {schema_release.file} {dotted(having[-1])}"
    advice = _SUCCESSORS.get(f"{shape.name}.{entry.name}", "remove it, or target a release that has it")
    meant = entry.name
    if entry.name in _OVERRIDES:
        meant = next(field for field in _OVERRIDES if field in shape.fields)
        advice = f"use {code(meant)}"
    return Hint(f"{name} exists {span}", advice, (mapping, meant), target=schema_release.target)


def _belongs_below(entry: Node, mapping: Node, shape: Shape) -> Hint | None:
    level: list[tuple[tuple[str, ...], Node, Shape]] = [((), mapping, shape)]
    for depth in range(_DEEPEST_HINT):
        below = []
        for path, node, outer in level:
            for field, child in outer.fields.items():
                inner = node[field]
                # Far down, only a level that is written or a plain step such as `spec` is a likely home.
                if field == "status" or not (inner or depth == 0 or field in ("template", "spec")):
                    continue
                if child.items or child.values:
                    members = inner.items[-1:] or [*islice(reversed(inner.fields.values()), 1)]
                    below += [((*path, field), member, child.items or child.values or child) for member in members]
                else:
                    below.append(((*path, field), inner, child))
        homes = [home for home in below if entry.name in home[2].fields]
        if homes:
            # The likeliest home is the block just above the key.
            path, node, _ = max(homes, key=lambda home: (bool(home[1]), home[1].start < entry.start, home[1].start))
            # A `RunPolicy` must get its name right first, or there would be two.
            is_movable = path == ("runPolicy",) and {k for k in mapping.fields if _letters(k) == "runpolicy"} <= {*path}
            fix = safe_fix(Move(entry, mapping, (*path, entry.name))) if is_movable else None
            where = code(".".join(path))
            return Hint(f"{code(entry.name)} belongs under {where}", f"move it under {where}", (node, entry.name), fix)
        level = below
    return None


def _belongs_above(entry: Node, trail: Trail) -> Hint | None:
    for levels, (mapping, shape) in enumerate(reversed(trail[-1 - _DEEPEST_HINT : -1]), 1):
        if entry.name in shape.fields and entry.name not in mapping.fields:
            neighbour = next(iter(mapping.fields))
            message = f"{code(entry.name)} belongs {'one level' if levels == 1 else f'{levels} levels'} up"
            return Hint(message, f"put it beside {code(neighbour)}", (mapping, entry.name))
    return None
