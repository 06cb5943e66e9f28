"""The config file and policy files. A rule's settings are read off its keyword parameters."""

from collections.abc import Sequence
from typing import Any

from jobs_lint.catalogue import Quantity, Rule
from jobs_lint.targets import COMPONENTS, RANGES, RUNTIMES
from jobs_lint_rules import all_rules
from scripts.schemas.notation import Definitions, Schema, of, record

SEVERITY = of("string", enum=["error", "warning"])
_SETTING_TYPES: dict[Any, Schema] = {
    bool: of("boolean"),
    int: of("int32", minimum=0),
    str: of("string"),
    Quantity: of("string", format="quantity"),
    Sequence[str]: of("[string]"),
}


def settings_of(rule: Rule) -> Schema:
    return record(**{name: _SETTING_TYPES[setting.type] for name, setting in rule.settings.items()})


def config() -> Definitions:
    settings = {rule.name: settings_of(rule) for rule in all_rules() if rule.settings}
    releases: dict[str, str | Schema] = {name: {"type": ["string", "number"]} for name in RANGES}
    per_path: dict[str, str | Schema] = {
        **dict.fromkeys(("select", "extend-select", "ignore"), "[string]"),
        "severity": {"type": "object", "additionalProperties": SEVERITY},
        "target": "Target",
        "cluster": "string",
        "settings": "Settings",
        "require-reasons": "boolean",
    }
    whole_run: dict[str, str | Schema] = {
        "extend": "string",
        "enforce": "[string]",
        "fail-on": of("string", enum=["warning", "error", "never"]),
        "exclude": "[string]",
        "baseline": "string",
        "policies": "[string]",
        "kinds": "[Kind]",
        "render": "[Render]",
        "overrides": "[Override]",
    }
    return {
        "Root": record(**per_path, **whole_run),
        "Override": record("paths", paths="[string]", reason="string", **per_path),
        "Target": record(**releases, **{COMPONENTS: of("string", enum=list(RUNTIMES))}),
        "Settings": record(**settings),
        "Render": record(
            chart="string", values="[string]", release="string", namespace="string", kustomization="string"
        ),
        "Kind": record(
            "group kind pods",
            group="string",
            kind="string",
            pods=of("[Pods]", minItems=1),
            copies="int-or-string",
            volumes="[string]",
        ),
        "Pods": record(
            "template",
            role="string",
            template={"type": ["string", "array"], "items": of("string")},
            count="int-or-string",
        ),
    }


def policy() -> Definitions:
    match = record(kinds="[string]", each=of("string", enum=["job", "pod", "container"]))
    return {
        "Root": record("policies", policies="[Policy]"),
        "Policy": record(
            "name message",
            name="string",
            severity=SEVERITY,
            message=of("string", minLength=1),
            help="string",
            match=match,
            when=of("string", minLength=1),
            schema={"type": "object"},
            expression=of("string", minLength=1),
        ),
    }
