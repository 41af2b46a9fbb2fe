import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from biover.cli import options

app = typer.Typer()
models = typer.Typer(help="List, download or import pretrained model files.")
app.add_typer(models, name="models")


@models.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, as_json: options.Json = False) -> None:
    if context.invoked_subcommand is None:
        list_models(as_json)


@models.command("list")
def list_models(as_json: options.Json = False) -> None:
    """Show each model file, whether it is here, and else where to get it."""
    from biover.components.models import is_intact, known_models, models_folder

    rows = []
    for model in known_models():
        path = models_folder() / model.filename
        status = "present" if is_intact(model, path) else "damaged" if path.exists() else "missing"
        rows.append({**asdict(model), "url": model.url, "status": status})
    if as_json:
        print(json.dumps({"folder": str(models_folder()), "models": rows}))
        return
    print(f"Folder: {models_folder()}")
    for row in rows:
        print("{name:7} {status:8} {size:>11,} bytes  {licence:11} {filename}".format(**row))
    if wanted := [f"  {row['url']}" for row in rows if row["status"] != "present"]:
        print("Run `biover models fetch`, or download these and run `biover models import FOLDER`:")
        print(*wanted, sep="\n")


@models.command()
def fetch(as_json: options.Json = False) -> None:
    """Download the model files that are missing."""
    from biover.components.models import known_models, model_path

    for model in known_models():
        model_path(model.name)
    list_models(as_json)


@models.command("import")
def import_files(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Model files, or a folder of them.")],
    as_json: options.Json = False,
) -> None:
    """Copy in model files that were downloaded elsewhere."""
    from biover.components.models import import_models

    import_models(*paths)
    list_models(as_json)
