"""Training the networks that `default` and `embedded` ship with. It needs the `networks` extra."""

from pathlib import Path

import yaml

from benchmarks.data import rows, write_list
from benchmarks.shipping.calibration import strangers_list
from benchmarks.shipping.classical import biover
from biover import State, read_model
from biover.evaluation.strangers import read_strangers, split

#: How many pictures each is shown.
IMAGES = {"sface_adaptation": 38_000, "embedder_network": 1_600_000, "detector_network": 160_000}
DETECTOR_PEOPLE = 14_000


def photo_list(folder: Path, model: str) -> Path:
    """FairFace's development people, less those whose scores set the thresholds.

    A detector also needs whole heads and true profiles, which the two studio sets have.
    """
    cohort, _ = split(read_strangers(strangers_list(folder, "default")), cohort_wanted=True)
    photos = [{"path": str(one.path), "subject": one.subject} for one in cohort if not one.labels.get("site")]
    if model == "detector_network":
        pointing = [row for row in rows("pointing04", "development") if row["series"] == "1"]
        studio = [
            {key: row[key] for key in ("path", "subject")} for row in rows("london", "development") + pointing
        ]
        photos = photos[:DETECTOR_PEOPLE] + 2 * studio
    return write_list(folder / f"{model}.csv", photos)


def network(folder: Path, model: str) -> State:
    """The one in the folder, which is trained if it is not there yet."""
    if not (out := folder / f"{model}.biover").exists():
        config = folder / f"{model}.yaml"
        config.write_text(
            yaml.safe_dump({"use": model, "images": IMAGES[model], "work": str(folder / "work")})
        )
        biover("train", config, photo_list(folder, model), "--out", out)
    return read_model(out, model)
