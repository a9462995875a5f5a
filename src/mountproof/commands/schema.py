"""`mountproof schema`: JSON Schemas, made from the models that the harness itself checks with."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema

from mountproof.base.console import say
from mountproof.catalog.suite import Suite, find_suite
from mountproof.report.certificate import Certificate

MODE: JsonSchemaMode = "validation"


def run(name: str) -> int:
    say(schema_text(name))
    return 0


def schema_text(name: str) -> str:
    is_certificate = name.lower() == "certificate"
    schema = Certificate.model_json_schema() if is_certificate else driver_schema(find_suite(name))
    return json.dumps({"$schema": GenerateJsonSchema.schema_dialect, **schema}, indent=2)


def driver_schema(suite: Suite) -> dict[str, Any]:
    """`#/$defs/METHOD.params` and `#/$defs/METHOD.result` for each method."""
    messages = {
        f"{method.name}.{part}": model
        for method in suite.methods
        for part, model in (("params", method.parameters), ("result", method.result))
    }
    links, schema = models_json_schema([(model, MODE) for model in messages.values()])
    entries = {name: dict(links[model, MODE]) for name, model in messages.items()}
    for method in suite.methods:
        entries[f"{method.name}.params"]["description"] = method.summary
    return {"title": f"Driver protocol of {suite.name}", "$defs": entries | schema["$defs"]}
