"""YAML configs: how they are read, what they say when wrong, and the shipped ones."""

from pathlib import Path

import pytest

import biover
from biover.loading.system_file import SHIPPED
from biover.loading.systems import shipped
from tests.conftest import ROOT

PLAIN = """\
preprocess:
  detect: {use: yunet}
  align: {use: five_point}
extract: {use: onnx}
score: {use: cosine}
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(text, name="mine.yaml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return biover.load(name)


@pytest.mark.parametrize("name", shipped())
def test_a_shipped_system_is_what_its_yaml_says(name):
    trained, described = biover.load(name), biover.load(SHIPPED / f"{name}.yaml")
    assert trained.pipeline.config(trained.target_fmr) == described.pipeline.config(described.target_fmr)
    assert (trained.name, trained.fingerprint) == (name, described.fingerprint)
    assert not described.pipeline.decider.untrained


def test_all_shipped_state_is_under_23_mb():
    files = [*SHIPPED.glob("*.biover"), *(ROOT / "plugins").rglob("*.biover")]
    assert len(files) > len(shipped())
    assert sum(file.stat().st_size for file in files) < 23e6


@pytest.mark.parametrize("rate", ["0.007", "7e-3", "7.0E-3", "0.7%", "0.7 %", "'0.007'", ".007"])
def test_a_target_is_read_as_typed_and_keeps_the_fingerprint_and_calibration(default, rate):
    system = load(f"extends: default\ndecide:\n  fmr: {rate}")
    assert (system.target_fmr, system.fingerprint) == (0.007, default.fingerprint)
    assert not system.pipeline.decider.untrained


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n"),
        f"---\n# Tür 3\n{PLAIN}augment:\n#  - {{use: pose_regression}}\ndecide:\n",
        PLAIN.replace("onnx", "onnx, scale: 1e0, size: '112', channels: rgb"),
        PLAIN.replace("onnx", "onnx, size: 0112"),
    ],
)
def test_a_config_as_editors_save_it_is_the_same_system(saved):
    assert load(saved).fingerprint == load(PLAIN).fingerprint


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("score", "scor"), ": unknown key 'scor'; did you mean 'score'?"),
        (PLAIN.replace("align", "aling"), ": unknown key 'preprocess.aling'; did you mean 'align'?"),
        ("extend: default", ": unknown key 'extend'; did you mean 'extends'?"),
        (PLAIN.replace("yunet", "YuNet"), ": no plugin named 'YuNet' is installed; did you mean 'yunet'?"),
        (
            PLAIN.replace("onnx", "onnx, sise: 9"),
            ": extract 'onnx': unknown key 'sise'; did you mean 'size'?",
        ),
        (PLAIN.replace("cosine", "cosine, a: 1"), ": score 'cosine': unknown key 'a'; remove it"),
        (PLAIN + "decide: {FMR: 0.1}", ": decide 'by_condition': unknown key 'FMR'; did you mean 'fmr'?"),
        (PLAIN.replace("{use: cosine}", "cosine"), ": score: write it as {use: NAME, ...}"),
        (PLAIN + "augment: [{name: a}]", ": augment.0.use: this key is missing; add it"),
        (
            "decide: {fmr: 1%}",
            ": preprocess: this key is missing; add it, or start the file with `extends: default`",
        ),
        (
            PLAIN.replace("cosine", "onnx"),
            ": plugin 'onnx' (from biover) belongs under 'extract', not 'score'",
        ),
        (PLAIN + "augment: {use: a}", ": augment: write it as a list: [..., ...]"),
        (PLAIN + "score: {use: cosine}", ", line 6: the key 'score' is given twice; keep one"),
        (PLAIN.replace("  align", "\talign"), ", line 3: YAML takes no tabs here; use spaces"),
        (
            PLAIN + "decide:\n  fmr: 1 in 10",
            ": decide.fmr: takes a rate such as 0.001 or 0.1%, not '1 in 10'",
        ),
        (
            PLAIN.replace("use: cosine", "use: multi_condition, impostors: {use: cosine}"),
            ": plugin 'cosine' (from biover) belongs under 'score', not 'source'",
        ),
        (PLAIN + "decide: {fmr: 1}", ": decide.fmr: input should be less than 1, not 1"),
        (PLAIN + "decide: {fmr: 0,001}", ": decide.fmr: input should be greater than 0, not 0"),
        (PLAIN + "decide: 0.1%", ": decide: write it as {fmr: RATE, ...}"),
        (PLAIN + "fmr: 0.1%", ": unknown key 'fmr'; it belongs under 'decide'"),
        ("extends: default\ndetect: {use: yunet}", ": unknown key 'detect'; it belongs under 'preprocess'"),
        (
            PLAIN.replace("extract", "  extract"),
            ": unknown key 'preprocess.extract'; it belongs at the top level",
        ),
        (
            PLAIN + "decide: {fmr:0.1}",
            ": decide 'by_condition': unknown key 'fmr:0.1'; put a space after the colon",
        ),
        (
            PLAIN.replace("onnx", "onnx, size: 9px"),
            ": extract 'onnx': size: input should be a valid integer, not '9px'",
        ),
        (
            "extends:default\nscore: {}",
            ", line 2: check the indentation up to here, and that a space follows each colon",
        ),
        (
            r'extends: "C:\Users\a.yaml"',
            ", line 1: a backslash is special in double quotes; use / or single quotes",
        ),
        ("a: 1\n---\nb: 2", ", line 2: expected a single document in the stream, but found another document"),
        ("", " is not a config: it needs `extends`, or preprocess, extract and score"),
        ("# Tür".encode("cp1252"), " is neither YAML saved as UTF-8 nor a trained system"),
        ("extends: mine.yaml", ": `extends` goes round in a circle, or deeper than 10 files"),
        ("extends: [default]", ": extends: give one shipped system's name, or one file"),
        (
            "extends: defalt",
            ": extends: 'defalt' is neither a file nor a shipped system; did you mean 'default'?",
        ),
    ],
    ids=lambda value: "" if len(value) > 99 else None,
)
def test_a_fault_gets_one_line_with_its_cause_and_fix(text, message):
    with pytest.raises(biover.ConfigError) as caught:
        load(text)
    assert str(caught.value) == f"mine.yaml{message}"


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("Default", "did you mean 'default'?"),
        ("default.yaml", "did you mean 'default'?"),
        ("site/door.yml", "did you mean 'site/door.yaml'?"),
        (
            "site/gate",
            "check the path, or choose from: classical, default, door, embedded, wong2009, wong2009-frontal",
        ),
        (
            "",
            "check the path, or choose from: classical, default, door, embedded, wong2009, wong2009-frontal",
        ),
    ],
)
def test_a_misspelt_name_gets_the_closest(typed, advice):
    load(PLAIN, "site/door.yaml")
    with pytest.raises(biover.ConfigError) as caught:
        biover.load(typed)
    assert str(caught.value) == f"{typed!r} is neither a file nor a shipped system; {advice}"


def test_a_folder_or_a_forbidden_file_is_called_that(monkeypatch):
    load(PLAIN, "site/door.yaml")
    with pytest.raises(biover.InputError, match=r"^site is a folder; give a file$"):
        biover.load("site")

    def forbid(*_):  # permissions don't bind root, who may be running this
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "open", forbid)
    with pytest.raises(biover.InputError, match=r"door\.yaml: permission denied; give this user the right"):
        biover.load("site/door.yaml")


def test_extends_changes_a_section_and_use_starts_it_afresh():
    load(PLAIN.replace("onnx", "onnx, mean: 5") + "decide: {fmr: 0.01%}", "base.yaml")
    changed = load("extends: base.yaml\nextract: {scale: 2}").pipeline.extractor.spec
    afresh = load("extends: base.yaml\nextract: {use: onnx, scale: 2}\ndecide: {use: by_condition}")
    assert (changed["mean"], changed["scale"]) == (5, 2)
    assert (afresh.pipeline.extractor.spec["mean"], afresh.target_fmr) == (0, 0.0001)


def test_a_section_whose_lines_are_commented_out_changes_nothing(default):
    assert (
        load("extends: default\npreprocess:\n  detect:\n#   threshold: 0.5").fingerprint
        == default.fingerprint
    )


def test_a_path_starts_from_the_file_that_gives_it(tmp_path):
    for folder in ("base", "site"):
        Path(folder).mkdir()
        Path(folder, "net.onnx").write_text(folder)
    base = load(PLAIN.replace("onnx", "onnx, file: net.onnx"), "base/base.yaml")
    assert load("extends: ../base/base.yaml", "site/a.yaml").fingerprint == base.fingerprint
    own = load("extends: ../base/base.yaml\nextract: {file: net.onnx}", "site/b.yaml")
    assert own.pipeline.extractor.spec["file"] == str(tmp_path / "site/net.onnx")
    assert own.fingerprint != base.fingerprint
