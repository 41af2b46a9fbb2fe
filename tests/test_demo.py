"""`biover demo`."""

import json

import PIL.Image


def test_the_demo_needs_no_model_files_and_tells_the_two_apart(run, tmp_path, monkeypatch):
    monkeypatch.setenv("BIOVER_MODELS", str(tmp_path / "none"))
    result = run("demo", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    for words in ("holder:   match", "stranger: no match", "synthetic", "biover compare"):
        assert words in result.stdout
    with PIL.Image.open(tmp_path / "biover-demo" / "demo.png") as picture:
        assert "Synthetic" in picture.info["Description"]


def test_the_files_that_it_leaves_give_the_same_score(run, tmp_path):
    holder = json.loads(run("demo", "--out", tmp_path, "--json").stdout)["verdicts"]["holder"]
    again = run("compare", "passport.png", "holder.png", "--config", "embedded", "--json", cwd=tmp_path)
    assert json.loads(again.stdout)["score"] == holder["score"]
