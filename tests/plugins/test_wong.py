"""The 2009 paper's components: the synthesiser, PCA, and the joined mixture."""

import functools
import json

import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

import biover
from benchmarks import trials
from benchmarks.wong2009 import feret, protocol, speed
from biover import Condition, ConfigError, Example, Face, Features, InputError, Sample
from biover.rendering.views import synthesise
from biover.toolkit.geometry import FRONTAL
from biover_plugins.wong.mixture import Mixture
from biover_plugins.wong.pairs import pairs
from biover_plugins.wong.regression import Regression, Settings
from tests.support.people import passport

VARIANCES = np.array([0.5, 1.0, 4.0])
POINTS = np.random.default_rng(0).normal(size=(4, 3))
FRONT = Condition(0, 0, 100, 1)


@st.composite
def mixtures(draw):
    rng, count = np.random.default_rng(draw(st.integers(0, 1000))), draw(st.integers(1, 6))
    return Mixture(rng.dirichlet(np.ones(count)), rng.normal(size=(count, 3)), VARIANCES)


@given(mixtures(), mixtures())
def test_a_join_weights_each_side_by_its_number_of_gaussians(a, b):
    joined, alpha = a.join(b), len(a) / (len(a) + len(b))
    assert joined.weights.sum() == pytest.approx(1)
    assert joined.weights == pytest.approx([*(alpha * a.weights), *((1 - alpha) * b.weights)])
    density = alpha * np.exp(a.log_likelihood(POINTS)) + (1 - alpha) * np.exp(b.log_likelihood(POINTS))
    assert np.exp(joined.log_likelihood(POINTS)) == pytest.approx(density)


@given(mixtures(), mixtures(), mixtures())
def test_the_join_is_associative_and_its_order_changes_no_likelihood(a, b, c):
    left, right = a.join(b).join(c), a.join(b.join(c))
    assert left.weights == pytest.approx(right.weights)
    assert np.array_equal(left.means, right.means)
    assert c.join(a).join(b).log_likelihood(POINTS) == pytest.approx(left.log_likelihood(POINTS))


@given(mixtures())
def test_the_likelihood_is_equation_7(mixture):
    densities = [multivariate_normal(mean, VARIANCES).pdf(POINTS) for mean in mixture.means]
    assert mixture.log_likelihood(POINTS) == pytest.approx(np.log(mixture.weights @ densities))
    assert np.isfinite(mixture.log_likelihood(1e6 * POINTS)).all()


def test_mixtures_of_different_covariance_do_not_join():
    with pytest.raises(InputError, match="share one covariance"):
        Mixture.of(POINTS, 1.0).join(Mixture.of(POINTS, 2.0))


@pytest.mark.parametrize(("overlap", "step"), [(0, 8), (0.5, 4), (0.875, 1)])
def test_synthesis_equals_the_papers_loop_over_blocks(overlap, step):
    sources, targets = speed.textures(41, 24)
    regression = Regression.fit(sources[1:, None], targets[1:, None], Settings(overlap=overlap))
    plain = speed.plain_synthesis(speed.plain_fit(sources[1:], targets[1:], step), sources[0], step)
    assert regression(sources[:1])[0] == pytest.approx(plain, abs=0.05)


def test_the_papers_settings_give_3249_blocks():
    sources, targets = speed.textures(20)
    assert Regression.fit(sources[:, None], targets[:, None], Settings()).weights.shape == (16, 16, 3249)


@pytest.mark.parametrize("basis", ["dct", "pca"])
@given(side=st.integers(4, 13), overlap=st.floats(0, 0.9))
def test_with_every_coefficient_a_change_of_brightness_is_learnt_exactly(basis, side, overlap):
    faces = np.random.default_rng(side).uniform(0, 255, (60, 1, side, side)).astype(np.float32)
    regression = Regression.fit(faces[1:], faces[1:] / 2 + 9, Settings(4, overlap, 16, basis))
    assert regression(faces[0]) == pytest.approx(faces[0] / 2 + 9, abs=0.3)


def example(subject, image, **labels):
    image = np.dstack([np.clip(image, 0, 255).astype(np.uint8)] * 3)
    labels = {name: str(value) for name, value in labels.items()}
    return Example(Sample(None, str(subject), labels), Face(image, FRONTAL * len(image) / 112, FRONT))


@pytest.fixture(scope="module")
def shifted():
    """People whose turned view is their frontal one, moved two pixels."""
    faces = speed.textures(61, 24)[0]
    return [
        example(person, np.roll(face, yaw // 20, axis=1), yaw=yaw)
        for person, face in enumerate(faces)
        for yaw in (0, -40, 40)
    ]


def fitted(examples, **options):
    changes = {"augment": protocol.turning([-40, 40], **options), "extract": {"use": "pca", "components": 20}}
    return protocol.fit(protocol.paper(**changes), examples)


@pytest.mark.parametrize(
    "options", [{}, {"basis": "pca"}, {"mirror": True, "ridge": 0.1}, {"colour": True}, {"detail": 0.3}]
)
def test_the_views_of_an_unseen_person_come_close_to_the_real_ones(shifted, options):
    front, *real = (one.face for one in shifted[:3])
    views = fitted(shifted[3:], **options).augment(front)[1:]
    assert [(view.view, view.condition.yaw) for view in views] == [("yaw-40", -40), ("yaw+40", 40)]
    for view, true in zip(views, real, strict=True):
        before, after = (np.mean((face.image - 1.0 * true.image) ** 2) for face in (front, view))
        assert after < 0.3 * before


@pytest.mark.parametrize("tolerance", [1, 3])
def test_rounding_the_weights_costs_about_the_tolerance(shifted, tolerance):
    exact, rounded = (
        fitted(shifted[3:], tolerance=one).augment(shifted[0].face)[1] for one in (1e-3, tolerance)
    )
    assert 0.4 * tolerance < np.std(exact.image - 1.0 * rounded.image) < 1.5 * tolerance


def test_pairs_share_their_other_labels():
    listed = [
        example(1, np.full((8, 8), shade), yaw=yaw, smile=smile)
        for shade, (yaw, smile) in enumerate([(0, "no"), (0, "yes"), (45, "yes"), (40, "no"), (-40, "no")])
    ]
    listed.append(example(2, np.zeros((8, 8)), yaw=40, smile="no"))
    assert [(a.image[0, 0, 0], b.image[0, 0, 0]) for a, b in pairs(listed, 0, 40)] == [(1, 2), (0, 3)]


def test_too_few_pairs_are_refused(shifted):
    with pytest.raises(InputError, match=r"needs 18 pairs .* has 17"):
        fitted(shifted[: 3 * 17])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"coefficients": 15}, "square number"),
        ({"block": 3}, "at most 9"),
        ({"source": 40}, "leave out the source"),
        ({"source": 30, "follow": True}, "frontal source"),
    ],
)
def test_settings_that_cannot_work_are_refused(options, message):
    with pytest.raises(ConfigError, match=message):
        protocol.paper(augment=protocol.turning([40], **options))


def test_pca_features_are_centred_uncorrelated_and_in_order_of_variance(shifted):
    vectors = fitted(shifted).extract([one.face for one in shifted]).vectors
    assert abs(vectors.mean(axis=0)).max() < 0.2
    assert np.corrcoef(vectors.T) == pytest.approx(np.eye(20), abs=0.02)
    assert np.all(np.diff(vectors.var(axis=0)) < 0)


def test_scores_are_the_ratio_of_the_joined_model_to_the_impostors(shifted):
    pipeline, rng = fitted(shifted), np.random.default_rng(0)
    scorer = pipeline.scorer.instance

    def people(*counts):
        return [
            Features(rng.normal(0, 99, (n, 20)).astype(np.float32), (FRONT,) * n, ("",) * n) for n in counts
        ]

    references, probes = people(3, 1, 9, 3), people(1, 1500, 2)
    assert len(scorer.model) == 32
    for reference, row in zip(references, pipeline.compare(references, probes), strict=True):
        joined = functools.reduce(
            Mixture.join, (scorer.mixture(reference.take([i])) for i in range(len(reference)))
        )
        ratios = [
            joined.log_likelihood(one.vectors) - scorer.model.log_likelihood(one.vectors) for one in probes
        ]
        assert row == pytest.approx([frames.mean() for frames in ratios])


def test_the_papers_two_systems_differ_only_in_their_views():
    multi_angle, frontal = (
        biover.load(name).enrol(passport(0)).features for name in ("wong2009", "wong2009-frontal")
    )
    assert [round(one.yaw) for one in multi_angle.conditions[1:]] == [-60, -40, -30, -15, 15, 30, 40, 60]
    assert frontal.vectors == pytest.approx(multi_angle.vectors[:1], abs=0.01)


def test_synthesised_views_lower_the_three_quarter_eer_by_a_quarter(data, tmp_path):
    listed = trials.london(tmp_path, "test", views=["three-quarter"], sizes=[None])
    frontal, multi_angle = (
        biover.evaluate(biover.load(name), listed).overall.figures["eer"].value
        for name in ("wong2009-frontal", "wong2009")
    )
    assert multi_angle <= 0.75 * frontal


def test_feret_names_give_the_papers_groups(tmp_path):
    names = [
        f"{person:05}{pose}010_960521.tif" if person % 2 else f"{person:05}_960521_{pose}.ppm"
        for person in range(1000, 1200)
        for pose in [*feret.YAWS, "bj", "bk", "fa"]
    ]
    groups = feret.split([tmp_path / name for name in [*names, "00002fa010_930831.tif", "notes.txt"]], seed=0)
    people = [{one.subject for one in group} for group in groups]
    assert [len(group) for group in groups] == [1, 900, 720, 180]
    assert [len(group) for group in people] == [1, 100, 80, 20]
    assert len(set.union(*people)) == 201


def test_synthesise_writes_each_view_and_a_sheet(run, tmp_path):
    PIL.Image.fromarray(passport(0)).save(tmp_path / "photo.png")
    written = json.loads(run("synthesise", "photo.png", "--out", "views", "--json", cwd=tmp_path).stdout)
    system = biover.load("classical")
    for path, view in zip(written["views"], system.views(system.portrait(passport(0))), strict=True):
        assert np.array_equal(biover.read_image(tmp_path / path), view.image)
        assert view.view in path
    assert "Synthetic" in PIL.Image.open(tmp_path / written["sheet"]).info["Description"]


@pytest.mark.parametrize(
    ("config", "name", "message"),
    [
        ("wong2009-frontal", "photo.png", "synthesises no views"),
        ("classical", "sheet.png", "replace the photo"),
        ("classical", "blank.png", "no face"),
    ],
)
def test_synthesise_writes_nothing_when_it_refuses(tmp_path, config, name, message):
    PIL.Image.fromarray(passport(0) * (name != "blank.png")).save(tmp_path / name)
    with pytest.raises(biover.BioverError, match=message):
        synthesise(biover.load(config), tmp_path / name, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [name]
