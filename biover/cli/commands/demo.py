import json
from pathlib import Path
from typing import Annotated

import typer

import biover
from biover.cli import options

app = typer.Typer()

_NEXT = """Try your own photos:
  biover compare passport.jpg door.mp4 --config embedded
The default system is far more accurate, after one download of 11 MB:
  biover models fetch
  biover compare passport.jpg door.mp4"""


@app.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the pictures.")] = Path(
        "biover-demo"
    ),
    config: options.Config = "embedded",
    as_json: options.Json = False,
) -> None:
    """Verify two generated people, with no download and no data."""
    from biover.demo import NOTICE, run_demo

    result = run_demo(biover.load(config))
    picture = result.save(out)
    if as_json:
        verdicts = {name: verdict.as_dict() for name, verdict in result.verdicts.items()}
        print(json.dumps({"verdicts": verdicts, "picture": str(picture), "notice": NOTICE}))
        return
    print(f"Enrolled a generated person from {out / 'passport.png'}, and checked two CCTV pictures:")
    for name, verdict in result.verdicts.items():
        print(f"  the {name + ':':9} {verdict.outcome.replace('_', ' ')} ({verdict.reason})")
    print(f"See {picture}. {NOTICE}\n\n{_NEXT}")
