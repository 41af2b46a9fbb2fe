"""What `biover adopt` gains over a plain cosine, for SFace's own file and for `embedded`'s network.

python -m benchmarks.adoption [--cache DIR]
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx

import biover
from benchmarks import trials
from benchmarks.data import rows, write_list
from benchmarks.speed.measuring import heading, row
from biover.evaluation.acquisition import acquire
from biover.evaluation.comparisons import compare_all
from biover.evaluation.metrics import eer
from biover.evaluation.trials import Trials

PHOTOS = 1000  # of FairFace's development people, unlabelled


def embedders(folder: Path) -> dict[str, Path]:
    network = biover.load("embedded").pipeline.extractor.state()["embedder"].tobytes()
    model = onnx.load_from_string(network)
    for dimension in model.graph.input[0].type.tensor_type.shape.dim[2:]:
        dimension.dim_value = 56
    onnx.save(model, small := folder / "small.onnx")
    return {"SFace": biover.model_path("sface"), "`embedded`'s": small}


def plain(system: biover.System, folder: Path) -> biover.System:
    """The same network, with a cosine and nothing else."""
    spec = system.pipeline.extractor.spec
    extract = {"use": "onnx"} | {key: spec[key] for key in ("file", "size", "channels", "mean", "scale")}
    preprocess = {"detect": {"use": "yunet"}, "align": {"use": "five_point", "size": spec["size"]}}
    config = folder / "plain.yaml"
    config.write_text(json.dumps({"preprocess": preprocess, "extract": extract, "score": {"use": "cosine"}}))
    return biover.load(config)


def figures(system: biover.System, listed: Trials) -> list[str]:
    """Each condition's EER, and then the strangers and holders accepted."""
    compared = compare_all(system, acquire(system, listed), listed.people, system.target_fmr)
    labels, mated = np.array([probe[0].labels["condition"] for probe in listed.probes]), listed.mated
    chosen = [labels == label for label in dict.fromkeys(labels.tolist())]
    rates = [f"{100 * eer(compared.score[~mated & one], compared.score[mated & one]):.1f}" for one in chosen]
    if system.pipeline.decider.untrained:
        return [*rates, "", ""]
    return [*rates, f"{compared.matches[~mated].mean():.2%}", f"{compared.matches[mated].mean():.0%}"]


def run(folder: Path) -> None:
    photos = (
        {key: one[key] for key in ("path", "subject")} for one in rows("fairface", "development")[:PHOTOS]
    )
    faces, listed = (
        write_list(folder / "unlabelled.csv", photos),
        Trials.read(trials.cfp(folder, "test", probes=2)),
    )
    conditions = dict.fromkeys(probe[0].labels["condition"] for probe in listed.probes)
    heading("Embedder", "System", *conditions, "Strangers accepted", "Holders accepted")
    for name, path in embedders(folder).items():
        start = time.perf_counter()
        system = biover.adopt(path, faces)
        row(name, f"Adopted, in {time.perf_counter() - start:.0f} s", *figures(system, listed))
        row("", "Cosine", *figures(plain(system, folder), listed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="where to keep the simulated probes between runs")
    with tempfile.TemporaryDirectory() as scratch:
        run(parser.parse_args().cache or Path(scratch))


if __name__ == "__main__":
    main()
