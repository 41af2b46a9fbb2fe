import typer

from biover.cli import galleries, options
from biover.cli.claims import Claim
from biover.errors import InputError

app = typer.Typer()


@app.command()
def verify(
    id: galleries.Id,
    probes: options.Probes,
    gallery: galleries.GalleryOption = None,
    config: galleries.SystemOption = None,
    fmr: options.Fmr = None,
    claimant: options.Claimant = None,
    eyes: options.Eyes = None,
    region: options.Region = None,
    start: options.Start = None,
    end: options.End = None,
    timeout: options.Timeout = None,
    aspect: options.Aspect = None,
    rotate: options.Rotate = None,
    evidence: options.Evidence = None,
    report: options.Report = None,
    as_json: options.Json = False,
) -> None:
    """Check a probe against an enrolled person, and record the verdict."""
    claim = Claim(
        probes,
        evidence,
        report,
        fmr=fmr,
        claimant=claimant,
        eyes=eyes,
        region=region,
        start=start,
        end=end,
        timeout=timeout,
        aspect=aspect,
        rotate=rotate,
    )
    mistaken = galleries.names_file(id)  # then a missing gallery is not the error to report
    with galleries.open_gallery(gallery, config, create=mistaken) as opened, claim:
        if mistaken and id not in opened:
            raise InputError(f"{id} is a file, and no enrolled id; `biover compare` takes a photo")
        case = opened.examine(id, *claim.probes, portrait=bool(evidence or report), **claim.options)
        if report:
            claim.write_report(case, opened.reference(id).template, id=id)
    claim.announce(case, as_json)
