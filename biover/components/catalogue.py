"""What the installed components are, and the parameters that they take."""

import inspect
from collections import Counter
from dataclasses import dataclass
from typing import Any

from biover.components.hooks import Stage
from biover.components.parameters import schema
from biover.components.registry import Registration, registry
from biover.components.stages import STAGES
from biover.errors import PluginError

JsonSchema = dict[str, Any]


@dataclass(frozen=True)
class Description:
    """One component. One that can't be used has a `fault`."""

    name: str
    stage: Stage
    owner: str
    summary: str
    parameters: dict[str, JsonSchema]
    required: list[str]
    fault: str = ""


def describe_components() -> list[Description]:
    """Every component on offer, in the order of the stages."""
    registrations = registry().registrations
    owners = Counter(registration.component.name for registration in registrations)
    descriptions = [
        _describe(registration, owners[registration.component.name] > 1) for registration in registrations
    ]
    order = list(STAGES)
    return sorted(descriptions, key=lambda entry: (order.index(entry.stage), entry.name, entry.owner))


def _describe(registration: Registration, contested: bool) -> Description:
    label = registration.component.name, registration.component.stage, registration.owner
    try:
        if contested:
            registry().find(registration.component.name)  # raises, and names the rivals
        component = registration.load()
        model = schema(component).model_json_schema()
    except Exception as error:
        fault = (
            str(error)
            if isinstance(error, PluginError)
            else f"{registration} has unusable parameters: {error!r}"
        )
        return Description(*label, "", {}, [], fault)
    summary = " ".join((inspect.getdoc(component) or "").partition("\n\n")[0].split())
    parameters = {
        name: _inlined(parameter, model.get("$defs", {})) for name, parameter in model["properties"].items()
    }
    return Description(*label, summary, parameters, model.get("required", []))


def _inlined(node: Any, definitions: dict[str, JsonSchema]) -> Any:
    """A schema that stands alone, so that two plugins' definitions can't collide."""
    if isinstance(node, list):
        return [_inlined(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    kept = {key: _inlined(value, definitions) for key, value in node.items() if key != "$ref"}
    if "$ref" not in node:
        return kept
    name = node["$ref"].rpartition("/")[2]
    if name == "Spec":
        return {"$ref": "#/definitions/component", **kept}
    # A definition that holds itself takes anything from there on.
    return _inlined(definitions[name], definitions | {name: {}}) | kept
