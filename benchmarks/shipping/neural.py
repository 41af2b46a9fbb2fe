"""Train the networks of `default` or `embedded`, and then its scorer. Calibrate it next.

python -m benchmarks.shipping.neural [--cache DIR] [SYSTEM ...]

Of CFP, a scorer keeps only means. `default` keeps the projection of its feature map, which stored templates
depend on; `biover train default` on the same list would make it anew.
"""

import argparse
import json
import tempfile
from pathlib import Path

import biover
from benchmarks import trials
from benchmarks.data import write_list
from benchmarks.shipping.networks import network
from biover.loading.system_file import SHIPPED
from biover.loading.systems import assemble, read_config
from biover.media.lists import read_samples
from biover.storage import archive
from biover.toolkit import nest
from biover.training import ListTraining
from biover.verification import lineage
from biover.verification.pipeline import Pipeline
from biover.verification.provenance import Provenance
from biover_plugins.detection import looking
from biover_plugins.detection.yunet import SHIPPED_LOOK


def training_list(folder: Path) -> Path:
    """Each person's clean photos and their simulated CCTV copies, with the data set as the `site`."""
    lists = {"cfp": trials.cfp(folder, "development"), "london": trials.london(folder, "development")}
    entries = [
        {"path": sample.path, "subject": sample.subject, "site": site}
        for site, path in lists.items()
        for sample in read_samples(path)
    ]
    return write_list(folder / "default.csv", entries)


def default(folder: Path) -> None:
    """Its references are read as before, so it keeps its fingerprint."""
    pipeline = biover.load("default").pipeline
    released = [lineage.SAME_TEMPLATES.get(digest, digest) for digest in pipeline.digests()]
    detector = network(folder, "detector_network")
    look = {name: detector[name] for name in looking.ARRAYS}
    SHIPPED_LOOK.write_bytes(archive.pack("trained model", {"spec": {"use": "detector_network"}}, look))
    pipeline.detector.restore({})  # so it reads the shipped files again
    pipeline.extractor.restore(
        {**pipeline.extractor.state(), **nest("adapted", network(folder, "sface_adaptation"))}
    )
    provenance = _fit_scorer(pipeline, folder)
    pairs = zip(pipeline.digests(), released, strict=True)
    lineage.SAME_TEMPLATES |= {new: old for new, old in pairs if new != old}
    Path(str(lineage.FILE)).write_text(json.dumps(lineage.SAME_TEMPLATES, indent=2) + "\n")
    biover.System("default", pipeline, 0.001, provenance).save(SHIPPED / "default.biover")


def embedded(folder: Path) -> None:
    config = SHIPPED / "embedded.yaml"
    pipeline = assemble(read_config(config), config).pipeline
    pipeline.detector.restore(network(folder, "detector_network"))
    pipeline.extractor.restore(network(folder, "embedder_network"))
    biover.System("embedded", pipeline, 0.001, _fit_scorer(pipeline, folder)).save(
        SHIPPED / "embedded.biover"
    )


def _fit_scorer(pipeline: Pipeline, folder: Path) -> Provenance:
    samples = read_samples(training_list(folder))
    pipeline.scorer.fit(ListTraining(samples, pipeline))
    pipeline.normaliser.restore({})
    pipeline.decider.restore({})
    return Provenance.of(samples)


def main() -> None:
    systems = {"default": default, "embedded": embedded}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=list(systems))
    parser.add_argument("--cache", type=Path, help="where to keep probes, labels, checkpoints and networks")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.systems:
            systems[name](arguments.cache or Path(scratch))


if __name__ == "__main__":
    main()
