"""What the OpenAPI document must say, and FastAPI can't work out from the routes."""

from typing import Any


def complete(document: dict[str, Any]) -> None:
    # FastAPI would check a token only after reading the body, so `Gate` does it instead.
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for path, methods in document["paths"].items():
        for operation in methods.values():
            operation["security"] = [{"token": []}] if path.startswith("/v1/") else []
    verify = document["paths"]["/v1/subjects/{id}/verify"]["post"]["requestBody"]["content"]
    verify["image/jpeg"] = {"schema": {"type": "string", "contentMediaType": "image/jpeg", "minLength": 1}}
    schemas = document["components"]["schemas"]
    for form in (schema for name, schema in schemas.items() if name.endswith("Form")):
        for field in form["properties"].values():
            # A form has no null: an optional field is left out.
            field.update(field.pop("anyOf", [{}])[0])
