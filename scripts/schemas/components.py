"""The v1 component grammar, as each runtime's consumer reads it."""

from scripts.schemas.notation import Definitions, Schema, of, record

SCALAR = ["string", "number", "boolean"]
COMPARISONS = ("==", "!=", ">", ">=", "<", "<=")


def _choice(others: list[str], forms: dict[str, str | Schema]) -> Schema:
    """A value of one of the `others` types, or a mapping with exactly one of these keys."""
    return record(**forms) | {"type": [*others, "object"], "minProperties": 1, "maxProperties": 1}


def definitions(runtime: str) -> Definitions:
    tangle = runtime == "tangle"
    constant = ["string"] if tangle else SCALAR
    port = {"name": "string", "type": "Type", "description": "string", "annotations": "{any}"}
    references: dict[str, str | Schema] = {
        "graphInput": record("inputName", inputName="string", type="Type"),
        "taskOutput": record("taskId outputName", taskId="string", outputName="string", type="Type"),
    }
    if tangle:
        references["dynamicData"] = {"type": ["string", "object"]}
    predicates: dict[str, str | Schema] = {
        **references,
        **dict.fromkeys(COMPARISONS, record("op1 op2", op1="Argument", op2="Argument")),
        **dict.fromkeys(("and", "or"), record("op1 op2", op1="Predicate", op2="Predicate")),
        "not": "Predicate",
    }
    placeholders: dict[str, str | Schema] = {
        **dict.fromkeys(("inputValue", "inputPath", "outputPath"), "string"),
        "concat": "[Item]",
        "if": record("cond then", cond="Condition", **dict.fromkeys(("then", "else"), "Branch")),
    }
    if not tangle:
        placeholders |= dict.fromkeys(("inputUri", "outputUri", "inputMetadata", "inputOutputPortName"), "string")
        placeholders |= dict.fromkeys(("executorInput", "outputMetadata"), {"type": "null"})  # noqa: RUF024
    item = _choice(["string"], placeholders)
    found: Definitions = {
        "PipelineRunSpec": record("rootTask", rootTask="TaskSpec"),
        "ComponentSpec": record(
            "implementation",
            name="string",
            description="string",
            version="string",
            metadata=record(annotations="{any}" if tangle else "{string}", labels="{string}"),
            inputs="[Input]",
            outputs="[Output]",
            implementation=_choice([], {"container": "Container", "graph": "Graph"}),
        ),
        "Input": record(
            "name", **port, default={"type": constant}, optional="boolean", **({"value": "any"} if tangle else {})
        ),
        "Output": record("name", **port),
        "Type": {"type": ["string", "object", "array"]},
        "Container": record(
            "image", image="string", command="[Item]", args="[Item]", env="{string}", fileOutputs="{string}"
        ),
        "Item": item,
        "Branch": of("[Item]") if tangle else item | {"type": ["string", "object", "array"], "items": of("Item")},
        "Condition": _choice(["string", "boolean"], {"isPresent": "string", "inputValue": "string"}),
        "Graph": record("tasks", tasks="{TaskSpec}", outputValues="{Argument}"),
        "TaskSpec": record(
            "componentRef",
            componentRef="ComponentReference",
            arguments="{Argument}",
            isEnabled="Argument" if tangle else "Predicate",
            executionOptions=record(
                retryStrategy=record("maxRetries", maxRetries="int64"),
                cachingStrategy=record(maxCacheStaleness="string"),
            ),
            annotations="{any}",
        ),
        "ComponentReference": record(
            **dict.fromkeys(("name", "digest", "tag", "url"), "string"),
            spec="ComponentSpec",
            **({"text": "string", "favorited": "any"} if tangle else {}),
        )
        | {"minProperties": 1},
        "Argument": _choice(constant, references),
        "Predicate": _choice(SCALAR, predicates),
    }
    if tangle:
        for root in ("PipelineRunSpec", "TaskSpec", "ComponentSpec"):
            found[root]["x-ignores-unknown-keys"] = True
    return found
