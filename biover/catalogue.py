"""What the installed components are and take: for people to read, and as a JSON Schema for editors."""

import inspect
import typing
from collections import Counter
from dataclasses import dataclass
from typing import Any

from biover.config import Decide
from biover.errors import PluginError
from biover.hooks import Stage
from biover.loading import shipped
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


def config_schema() -> JsonSchema:
    """The schema of a config, with the components installed here, in the draft that editors all read."""
    usable = [one for one in describe_components() if not one.fault]
    slot = {stage: _slot([one for one in usable if one.stage == stage]) for stage in STAGES}
    fmr = Decide.model_json_schema()["properties"]["fmr"] | {"description": "The target false match rate."}
    slot["decide"] = _slot([one for one in usable if one.stage == "decide"], {"fmr": fmr})
    named = {"required": ["use"]}
    sections = {
        "extends": {
            "description": "A shipped system, a YAML file or a trained system to start from.",
            "anyOf": [{"enum": shipped()}, {"type": "string"}],
        },
        "preprocess": _closed({"detect": slot["detect"], "align": slot["align"]}),
        "augment": {"type": "array", "items": slot["augment"] | named},
        **{stage: slot[stage] for stage in ("extract", "score", "decide")},
    }
    # Without `extends`, nothing is inherited: every stage must be there, and name its component.
    preprocess = {"required": ["detect", "align"], "properties": {"detect": named, "align": named}}
    whole = {
        "required": ["preprocess", "extract", "score"],
        "properties": {"preprocess": preprocess, "extract": named, "score": named},
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "biover config",
        "if": {"type": "object", **named},
        "then": slot["model"],
        "else": _closed(sections) | {"if": {"required": ["extends"]}, "else": whole},
        "definitions": {"component": _slot(usable) | named},
    }


def _slot(choices: list[Description], shared: dict[str, JsonSchema] | None = None) -> JsonSchema:
    """A place for one of some components, in which `use` decides the other keys."""
    shared = shared or {}
    names = {"enum": [one.name for one in choices], "enumDescriptions": [one.summary for one in choices]}
    cases = [
        {
            "if": {"properties": {"use": {"const": one.name}}, "required": ["use"]},
            "then": _closed({"use": {}, **shared, **one.parameters}) | {"required": one.required},
        }
        for one in choices
    ]
    return {"type": "object", "properties": {"use": names, **shared}, "allOf": cases or [{}]}


def _closed(properties: dict[str, JsonSchema]) -> JsonSchema:
    return {"type": "object", "properties": properties, "additionalProperties": False}
