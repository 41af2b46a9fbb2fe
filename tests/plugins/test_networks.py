"""Training a network, and running it in a system."""

import json
import subprocess
import sys

import numpy as np
import PIL.Image
import pytest

import biover
from benchmarks.data import write_list
from biover.toolkit import unit
from tests.support.people import passport, snapshot
from tests.support.scenes import scene

PEOPLE = range(16)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("networks")
    for person in PEOPLE:
        PIL.Image.fromarray(passport(person)).save(folder / f"{person}.jpg")
    write_list(folder / "photos.csv", ({"path": f"{person}.jpg", "subject": person} for person in PEOPLE))
    return folder


def trained(folder, model, images, name=None):
    settings = {"use": model, "images": images, "work": str(folder / "work")}
    (config := folder / "model.yaml").write_text(json.dumps(settings))
    biover.train(config, folder / "photos.csv").save(out := folder / f"{name or model}.biover")
    return out


def system(folder, detect="{use: yunet}", extract="{use: onnx}"):
    preprocess = f"{{detect: {detect}, align: {{use: five_point}}}}"
    (config := folder / "system.yaml").write_text(
        f"preprocess: {preprocess}\nextract: {extract}\nscore: {{use: cosine}}\n"
    )
    return biover.load(config)


def features(pipeline, image):
    return pipeline.extract(pipeline.align(image, pipeline.detect(image))).vectors[0]


def test_an_embedder_learns_its_teachers_features(default, folder):
    student = system(
        folder, extract=f"{{use: small_embedder, network: {trained(folder, 'embedder_network', 1300)}}}"
    )
    ours, theirs = (
        np.stack([features(one.pipeline, passport(person)) for person in PEOPLE])
        for one in (student, default)
    )
    likeness = unit(ours - ours.mean(axis=0)) @ unit(theirs - theirs.mean(axis=0)).T
    assert np.mean(likeness.argmax(axis=1) == PEOPLE) > 0.5


def test_a_stopped_run_goes_on_from_its_checkpoint(folder):
    first = biover.read_model(trained(folder, "detector_network", 32, "first"))
    again = biover.read_model(trained(folder, "detector_network", 32, "again"))
    further = biover.read_model(out := trained(folder, "detector_network", 64, "further"))
    assert first["look"].tobytes() == again["look"].tobytes() != further["look"].tobytes()
    # It has learnt next to nothing, so at this threshold it sees faces everywhere.
    pipeline = system(folder, detect=f"{{use: small_detector, threshold: 0.01, network: {out}}}").pipeline
    assert pipeline.detect(scene((96, 96), [(0, 48, 48, 60)]))


def test_an_adaptation_starts_from_sface_and_leaves_references_alone(default, folder):
    from biover_plugins.cctv.map_extractor import MapExtractor

    difference = biover.read_model(trained(folder, "sface_adaptation", 1), "sface_adaptation")
    plain = {name: default.pipeline.extractor.state()[name] for name in ("projection", "mean")}
    extractor = MapExtractor()
    extractor.restore(plain | {f"adapted/{name}": array for name, array in difference.items()})
    small = scene((120, 120), [(0, 60, 60, 36)])
    faces = default.pipeline.align(small, default.pipeline.detect(small))
    (as_probe,), (as_reference,) = extractor.extract_probes(faces)[0], extractor.extract(faces)
    assert 0.8 < unit(as_probe) @ unit(as_reference) < 0.999


def test_too_few_photos_are_refused(tmp_path):
    PIL.Image.fromarray(snapshot(0)).save(tmp_path / "0.jpg")
    write_list(tmp_path / "photos.csv", [{"path": "0.jpg", "subject": "0"}])
    with pytest.raises(biover.InputError, match="the list has 1"):
        trained(tmp_path, "embedder_network", 1)


def test_verifying_never_imports_pytorch(desk):
    script = (
        "import sys, biover\n"
        "for name in 'default', 'embedded': assert biover.load(name).compare('passport.jpg', 'door.jpg')\n"
        "assert not [name for name in sys.modules if name.startswith(('torch', 'biover_plugins.networks.'))]"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
