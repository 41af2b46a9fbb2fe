"""The routes of the composite tool, which draws faces of people who do not exist."""

import functools
from typing import Annotated, Any

from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field, field_validator

from biover.generation import FaceGenerator, load_generator
from biover.rendering.encoding import encode
from biover.service.forms import StrictForm
from biover.service.routing import Served, v1_router

router = v1_router()


class CompositeForm(StrictForm):
    model_config = ConfigDict(strict=True)
    seed: Annotated[int, Field(ge=0, lt=2**53, description="The face to start from.")] = 0
    levels: dict[str, float] = Field({}, description="How far to move along each property's prototype.")
    controls: dict[str, float] = Field({}, description="The level to set each control to, afterwards.")
    width: Annotated[int, Field(ge=16, le=2048)] = 420

    @field_validator("seed", "width", mode="before")
    @classmethod
    def _whole(cls, value: object) -> object:
        """To JSON, 3.0 is an integer."""
        return int(value) if isinstance(value, float) and value.is_integer() else value


class PropertyResponse(BaseModel):
    name: str
    levels: Annotated[dict[str, float], Field(description="Words for amounts, lowest first.")]


class ControlResponse(PropertyResponse):
    level: Annotated[float, Field(description="Where the face stands.")]


@router.get("/composite")
async def properties(call: Served) -> list[PropertyResponse]:
    """The properties that a composite can move along."""
    return await call.run(_properties)


@router.post("/composite", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def composite(form: CompositeForm, call: Served) -> Response:
    """Draw the face of a person who does not exist."""
    return Response(await call.run(_draw, form), media_type="image/png")


@router.post("/composite/controls")
async def controls(form: CompositeForm, call: Served) -> list[ControlResponse]:
    """The controls, and where a composite stands on each."""
    return await call.run(_controls, form)


@functools.cache
def _generator() -> FaceGenerator[Any]:
    return load_generator()


def _properties() -> list[PropertyResponse]:
    return [PropertyResponse(name=trait.name, levels=dict(trait.levels)) for trait in _generator().properties]


def _sketch(form: CompositeForm) -> Any:
    generator = _generator()
    return generator.adjust(generator.evolve(generator.face(form.seed), form.levels), form.controls)


def _draw(form: CompositeForm) -> bytes:
    return encode(_generator().render(_sketch(form), form.width).image)


def _controls(form: CompositeForm) -> list[ControlResponse]:
    levels = _generator().levels(_sketch(form))
    return [
        ControlResponse(name=control.name, levels=dict(control.levels), level=levels[control.name])
        for control in _generator().controls
    ]


def complete_openapi(document: dict[str, Any]) -> None:
    """State each property's range, which the generator gives and the form does not."""
    fields = document["components"]["schemas"]["CompositeForm"]["properties"]
    for field, traits in (("levels", _generator().properties), ("controls", _generator().controls)):
        fields[field] |= {
            "properties": {trait.name: _range(*trait.levels.values()) for trait in traits},
            "additionalProperties": False,
        }


def _range(*amounts: float) -> dict[str, Any]:
    return {"type": "number", "minimum": min(amounts), "maximum": max(amounts)}
