"""`biover demo`."""

import json

import PIL.Image

import biover
from biover.cli.demo import run_demo


def test_the_demo_needs_no_model_files_and_tells_the_two_apart(run, tmp_path, monkeypatch):
    monkeypatch.setenv("BIOVER_MODELS", str(tmp_path / "none"))
    result = run("demo", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    for words in ("holder:   match", "stranger: no match", "synthetic", "biover compare"):
        assert words in result.stdout
    with PIL.Image.open(tmp_path / "biover-demo" / "demo-summary.png") as picture:
        assert "Synthetic" in picture.info["Description"]


def test_its_files_replace_no_photo_and_give_the_same_score(run, tmp_path):
    (tmp_path / "passport.png").write_text("mine")
    holder = json.loads(run("demo", "--out", tmp_path, "--json").stdout)["verdicts"]["holder"]
    again = run("compare", "demo-passport.png", "demo-holder.png", "-c", "embedded", "--json", cwd=tmp_path)
    assert json.loads(again.stdout)["score"] == holder["score"]
    assert (tmp_path / "passport.png").read_text() == "mine"


def test_other_pairs_do_as_well():
    system = biover.load("embedded")
    verdicts = [run_demo(system, seed).verdicts for seed in range(0, 16, 2)]
    assert sum(bool(pair["holder"]) for pair in verdicts) >= 6
    assert not any(pair["stranger"] for pair in verdicts)
