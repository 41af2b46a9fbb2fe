"""What the installed components are, and the parameters that they take."""

import inspect
import typing
from collections import Counter
from dataclasses import dataclass
from typing import Any

from biover.errors import PluginError
from biover.hooks import Stage
from biover.parts import schema
from biover.registry import Offer, registry

STAGES: tuple[Stage, ...] = typing.get_args(Stage)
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
    offers = registry().offers
    owners = Counter(offer.component.name for offer in offers)
    descriptions = [_describe(offer, owners[offer.component.name] > 1) for offer in offers]
    return sorted(descriptions, key=lambda one: (STAGES.index(one.stage), one.name, one.owner))


def _describe(offer: Offer, contested: bool) -> Description:
    label = offer.component.name, offer.component.stage, offer.owner
    try:
        if contested:
            registry().find(offer.component.name)  # raises, and names the rivals
        component = offer.load()
        model = schema(component).model_json_schema()
    except Exception as error:
        fault = (
            str(error) if isinstance(error, PluginError) else f"{offer} has unusable parameters: {error!r}"
        )
        return Description(*label, "", {}, [], fault)
    summary = " ".join((inspect.getdoc(component) or "").partition("\n\n")[0].split())
    parameters = {name: _inlined(one, model.get("$defs", {})) for name, one in model["properties"].items()}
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
