"""A JSON Schema of the config, which gives editors completion and checking."""

from collections.abc import Mapping
from typing import get_args

from pydantic import TypeAdapter

from biover.components.catalogue import Description, JsonSchema, describe_components
from biover.components.hooks import Stage
from biover.components.stages import PIPELINE, STAGES
from biover.loading.config import Rate
from biover.loading.systems import shipped
from biover.verification.claimant import Claimant

_NAMED = {"required": ["use"]}


def config_schema() -> JsonSchema:
    """The schema of a config, with the components installed here, in the draft that editors all read."""
    usable = [entry for entry in describe_components() if not entry.fault]
    choices = {stage: [entry for entry in usable if entry.stage == stage] for stage in STAGES}
    fmr = TypeAdapter(Rate).json_schema() | {"description": "The target false match rate."}
    slots = {stage: _slot(choices[stage]) for stage in STAGES}
    slots["decide"] = _slot(choices["decide"], {"fmr": fmr})
    sections, whole = _sections(slots)
    sections["properties"]["extends"] = {
        "description": "A shipped system, a YAML file or a trained system to start from.",
        "anyOf": [{"enum": shipped()}, {"type": "string"}],
    }
    sections["properties"]["claimant"] = {"description": "Who may match.", "enum": list(get_args(Claimant))}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "biover config",
        "if": {"type": "object", **_NAMED},
        "then": slots["model"],
        "else": sections | {"if": {"required": ["extends"]}, "else": whole},
        "definitions": {"component": _slot(usable) | _NAMED},
    }


def _sections(slots: Mapping[Stage, JsonSchema]) -> tuple[JsonSchema, JsonSchema]:
    """The keys that a config may have, and those that it must have unless it extends another."""
    allowed: JsonSchema = _closed({})
    required: JsonSchema = {"required": [], "properties": {}}
    for stage, info in PIPELINE.items():
        *parents, key = info.place
        section = allowed["properties"].setdefault(parents[0], _closed({})) if parents else allowed
        slot = slots[stage]
        section["properties"][key] = {"type": "array", "items": slot | _NAMED} if info.many else slot
        if info.required:
            _require(required, *info.place)
    return allowed, required


def _require(section: JsonSchema, key: str, *deeper: str) -> None:
    blank: JsonSchema = {"properties": {}} if deeper else _NAMED
    inner = section["properties"].setdefault(key, blank)
    section["required"] = list(section["properties"])
    if deeper:
        _require(inner, *deeper)


def _slot(choices: list[Description], shared: dict[str, JsonSchema] | None = None) -> JsonSchema:
    """A place for one of some components, in which `use` decides the other keys."""
    shared = shared or {}
    names = {
        "enum": [entry.name for entry in choices],
        "enumDescriptions": [entry.summary for entry in choices],
    }
    cases = [
        {
            "if": {"properties": {"use": {"const": entry.name}}, "required": ["use"]},
            "then": _closed({"use": {}, **shared, **entry.parameters}) | {"required": entry.required},
        }
        for entry in choices
    ]
    return {"type": "object", "properties": {"use": names, **shared}, "allOf": cases or [{}]}


def _closed(properties: dict[str, JsonSchema]) -> JsonSchema:
    return {"type": "object", "properties": properties, "additionalProperties": False}
