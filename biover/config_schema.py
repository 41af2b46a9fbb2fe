"""A JSON Schema of the config, which gives editors completion and checking."""

from biover.catalogue import STAGES, Description, JsonSchema, describe_components
from biover.config import Decide
from biover.loading import shipped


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
