import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from biover.cli import options
from biover.errors import ConfigError, suggest

if TYPE_CHECKING:
    from biover.components.catalogue import Description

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
    from biover.components.catalogue import describe_components
    from biover.components.registry import registry
    from biover.components.stages import STAGES
    from biover.loading.config_schema import config_schema

    if schema:
        print(json.dumps(config_schema(), indent=1))
        return
    everything, broken = describe_components(), registry().broken
    chosen = [entry for entry in everything if name in (None, entry.name, entry.stage)]
    if name and not chosen:
        names = [*STAGES, *(entry.name for entry in everything)]
        raise ConfigError(f"no plugin or stage is named {name!r}; {suggest(name, names)}")
    if as_json:
        print(json.dumps({"components": [asdict(entry) for entry in chosen], "broken": broken}))
        return
    failures = [f"BROKEN: plugin {plugin} failed to load: {error}" for plugin, error in broken.items()]
    print("\n\n".join([*map(_entry, chosen), *failures]))


def _entry(entry: "Description") -> str:
    lines = [f"BROKEN: {entry.fault}" if entry.fault else entry.summary]
    for name, parameter in entry.parameters.items():
        default = "required" if name in entry.required else f"default {json.dumps(parameter.get('default'))}"
        lines.append(f"  {name}: {_kind(parameter)}; {default}. {parameter.get('description', '')}".rstrip())
    return "\n  ".join([f"{entry.name} ({entry.stage}, from {entry.owner})", *filter(None, lines)])


def _kind(parameter: dict[str, Any]) -> str:
    """A parameter's schema, in words."""
    if "$ref" in parameter:
        return "component"
    if list(parameter.get("properties", ())) == ["env"]:
        return "secret, as {env: NAME}"
    if "anyOf" in parameter:
        return " or ".join(map(_kind, parameter["anyOf"]))
    if "enum" in parameter:
        return " | ".join(map(str, parameter["enum"]))
    if "items" in parameter:
        return f"list of {_kind(parameter['items'])}"
    bounds = [f"{sign} {parameter[key]:g}" for key, sign in _BOUNDS.items() if key in parameter]
    return f"{parameter.get('format') or parameter.get('type', 'anything')} {', '.join(bounds)}".rstrip()
