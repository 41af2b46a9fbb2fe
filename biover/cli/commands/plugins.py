import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from biover.cli import options
from biover.errors import ConfigError, suggest

if TYPE_CHECKING:
    from biover.catalogue import Description

app = typer.Typer()

_BOUNDS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}


@app.command()
def plugins(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Show only this component, or this stage.")
    ] = None,
    schema: Annotated[
        bool, typer.Option("--schema", help="Print a JSON Schema of the config, for editors.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Show each component, with its owner, parameters and defaults."""
    from biover.catalogue import STAGES, describe_components
    from biover.config_schema import config_schema
    from biover.registry import registry

    if schema:
        print(json.dumps(config_schema(), indent=1))
        return
    everything, broken = describe_components(), registry().broken
    chosen = [one for one in everything if name in (None, one.name, one.stage)]
    if name and not chosen:
        names = [*STAGES, *(one.name for one in everything)]
        raise ConfigError(f"no plugin or stage is named {name!r}; {suggest(name, names)}")
    if as_json:
        print(json.dumps({"components": [asdict(one) for one in chosen], "broken": broken}))
        return
    failures = [f"BROKEN: plugin {plugin} failed to load: {error}" for plugin, error in broken.items()]
    print("\n\n".join([*map(_entry, chosen), *failures]))


def _entry(one: "Description") -> str:
    lines = [f"BROKEN: {one.fault}" if one.fault else one.summary]
    for name, parameter in one.parameters.items():
        default = "required" if name in one.required else f"default {json.dumps(parameter.get('default'))}"
        lines.append(f"  {name}: {_kind(parameter)}; {default}. {parameter.get('description', '')}".rstrip())
    return "\n  ".join([f"{one.name} ({one.stage}, from {one.owner})", *filter(None, lines)])


def _kind(parameter: dict[str, Any]) -> str:
    """A parameter's schema, in words."""
    if "$ref" in parameter:
        return "component"
    if "anyOf" in parameter:
        return " or ".join(map(_kind, parameter["anyOf"]))
    if "enum" in parameter:
        return " | ".join(map(str, parameter["enum"]))
    if "items" in parameter:
        return f"list of {_kind(parameter['items'])}"
    bounds = [f"{sign} {parameter[key]:g}" for key, sign in _BOUNDS.items() if key in parameter]
    return f"{parameter.get('format') or parameter.get('type', 'anything')} {', '.join(bounds)}".rstrip()
