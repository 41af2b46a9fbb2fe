import json
from pathlib import Path
from typing import Annotated

import typer

import biover
from biover.cli import options

app = typer.Typer()

_NEXT = """Try your own photos, with the far more accurate default system. Its first use downloads 11 MB:
  biover compare passport.jpg door.mp4
With no network, add `--config embedded`."""


@app.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write in.")] = Path("biover-demo"),
    config: options.Config = "embedded",
    as_json: options.Json = False,
) -> None:
    """Verify two generated people, with no download and no data."""
    from biover.cli.demo import NOTICE, run_demo

    result = run_demo(biover.load(config))
    paths = result.save(out)
    if as_json:
        verdicts = {name: verdict.as_dict() for name, verdict in result.verdicts.items()}
        print(json.dumps({"verdicts": verdicts, "picture": str(paths["summary"]), "notice": NOTICE}))
        return
    print(f"Enrolled a generated person from {paths['passport']}, and checked two CCTV pictures:")
    for name, verdict in result.verdicts.items():
        print(f"  the {name + ':':9} {verdict.outcome.replace('_', ' ')} ({verdict.reason})")
    print(f"See {paths['summary']}. {NOTICE}\n\n{_NEXT}")
