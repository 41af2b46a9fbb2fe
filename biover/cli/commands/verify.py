import typer

from biover.cli import galleries, options
from biover.cli.claims import Claim, announce

app = typer.Typer()


@app.command()
def verify(
    id: galleries.Id,
    probes: options.Probes,
    gallery: galleries.GalleryOption = None,
    config: galleries.SystemOption = None,
    fmr: options.Fmr = None,
    eyes: options.Eyes = None,
    region: options.Region = None,
    start: options.Start = None,
    end: options.End = None,
    evidence: options.Evidence = None,
    as_json: options.Json = False,
) -> None:
    """Check a probe against an enrolled person, and record the verdict."""
    claim = Claim(probes, fmr, eyes, region, start, end, evidence)
    with galleries.open_gallery(gallery, config) as opened:
        verdict = opened.check(id, claim.check, portrait=evidence is not None)
    announce(verdict, as_json)
