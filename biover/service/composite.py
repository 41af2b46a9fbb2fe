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
    levels: dict[str, float] = Field({}, description="How far to move along each property.")
    width: Annotated[int, Field(ge=16, le=2048)] = 420

    @field_validator("seed", "width", mode="before")
    @classmethod
    def _whole(cls, value: object) -> object:
        """To JSON, 3.0 is an integer."""
        return int(value) if isinstance(value, float) and value.is_integer() else value


class PropertyResponse(BaseModel):
    name: str
    levels: Annotated[dict[str, float], Field(description="Words for amounts, lowest first.")]


@router.get("/composite")
async def properties(call: Served) -> list[PropertyResponse]:
    """The properties that a composite can move along."""
    return await call.run(_properties)


@router.post("/composite", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def composite(form: CompositeForm, call: Served) -> Response:
    """Draw the face of a person who does not exist."""
    return Response(await call.run(_draw, form), media_type="image/png")


@functools.cache
def _generator() -> FaceGenerator[Any]:
    return load_generator()


def _properties() -> list[PropertyResponse]:
    return [PropertyResponse(name=trait.name, levels=dict(trait.levels)) for trait in _generator().properties]


def _draw(form: CompositeForm) -> bytes:
    generator = _generator()
    sketch = generator.evolve(generator.face(form.seed), form.levels)
    return encode(generator.render(sketch, form.width).image)


def complete_openapi(document: dict[str, Any]) -> None:
    """State each property's range, which the generator gives and the form does not."""
    document["components"]["schemas"]["CompositeForm"]["properties"]["levels"] |= {
        "properties": {trait.name: _range(*trait.levels.values()) for trait in _properties()},
        "additionalProperties": False,
    }


def _range(*amounts: float) -> dict[str, Any]:
    return {"type": "number", "minimum": min(amounts), "maximum": max(amounts)}
