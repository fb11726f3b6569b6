"""`doubleread images train`. It needs the extra `train`, and timm's weights of ResNet-18.

The tests on planted lesions take their seed from DOUBLEREAD_SEED, so that they can be repeated with others.
"""

import os
import re
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from scipy import ndimage, stats

if not find_spec("timm"):
    pytest.skip("it needs the extra `train`", allow_module_level=True)

import onnxruntime
import torch
from mammograms import REAL, breast, needs_real_images, save
from studies import run

from doubleread.cli import cli
from doubleread.imaging.models import Model
from doubleread.imaging.patches import Patches, patch_at
from doubleread.imaging.prepare import as_input
from doubleread.imaging.sheets import likenesses
from doubleread.imaging.training.examples import prepared_image
from doubleread.imaging.training.fitting import augmented, new_network
from doubleread.imaging.training.multi_view import MultiView
from doubleread.imaging.training.prototypes import Prototypes
from doubleread.imaging.training.recipe import RECIPES, Choices

pytestmark = pytest.mark.slow
ROWS, COLUMNS = 128, 64
SEED = int(os.environ.get("DOUBLEREAD_SEED", 0))
TAUGHT, HELD_OUT = "P_00173", "P_00820"


def images(*arguments):
    return CliRunner().invoke(cli, ["images", *map(str, arguments)], catch_exceptions=False).stdout


class Tissue:
    """Patches of one real image, each on a black ground and with a corner cut off, so that it points to the right."""

    def __init__(self, file):
        self.image = prepared_image(file)[0][::2, ::2] / 16
        self.inside = np.argwhere(ndimage.minimum_filter(self.image, (ROWS, COLUMNS), mode="constant") > 300)

    def patch(self, rng):
        """The same patch without a round lesion, and with one somewhere."""
        (row, column), (y, x) = rng.choice(self.inside), np.mgrid[:ROWS, :COLUMNS]
        plain = self.image[row - ROWS // 2 : row + ROWS // 2, column - COLUMNS // 2 : column + COLUMNS // 2]
        plain = plain * (x - y < COLUMNS - 16)
        distance = np.hypot(y - rng.uniform(20, ROWS - 20), x - rng.uniform(15, COLUMNS - 15))
        planted = plain + 600 * np.sqrt(np.clip(1 - (distance / rng.uniform(5, 9)) ** 2, 0, None))
        return [np.pad(patch.clip(0, 4095), ((10, 10), (0, 30))).astype(np.uint16) for patch in (plain, planted)]


def planted_breasts(folder, woman, count, every, rng):
    """Pairs of patches from a CC and its MLO. One in `every` has a lesion: in the CC, in the MLO or in both, in turn.

    Each pair stands for a woman in the split. `plain/` has the images with a lesion as they were without it.
    """
    rows = []
    for side in ("LEFT", "RIGHT"):
        tissues = {view: Tissue(*REAL.glob(f"*{woman}_{side}_{view}.dcm")) for view in ("CC", "MLO")}
        for number in range(count // 2):
            episode, shows = f"{woman[2:]}-{side}-{number}", ["CC", "MLO", "CC MLO"][number // every % 3]
            shows = shows if number % every == 0 else ""
            for view, tissue in tissues.items():
                (plain, planted), name = tissue.patch(rng), f"{episode}-{view}"
                tags = {"episode": episode, "view": view, "PatientID": woman}
                save(folder / woman / name, planted if view in shows else plain, **tags)
                if view in shows:
                    save(folder / "plain" / name, plain, **tags)
                rows.append((name, episode, shows, view in shows))
    return pd.DataFrame(rows, columns=["name", "woman", "shows", "lesion"])


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """A folder with labels of one woman's patches, and the table of the other's."""
    folder, rng = tmp_path_factory.mktemp("planted"), np.random.default_rng(SEED)
    taught = planted_breasts(folder, TAUGHT, 264, 6, rng)
    taught["file"] = f"{TAUGHT}/" + taught["name"]
    taught.assign(cancer=taught["lesion"]).to_csv(folder / "images.csv", index=False)
    taught.assign(cancer=taught["shows"] != "").to_csv(folder / "breasts.csv", index=False)
    return folder, planted_breasts(folder, HELD_OUT, 180, 2, rng).set_index("name")


def train_and_score(planted, network, labels, *options):
    """The table of the woman held out, with each image's score."""
    (folder, held_out), model = planted, planted[0] / f"{network}.onnx"
    options = ("--network", network, "--shrink", 16, "--seed", SEED, "--epochs", 6, *options)
    print(images("train", folder / labels, "--output", model, *options))
    images("score", folder / HELD_OUT, "--model", model, "--output", folder / f"{network}.csv", "--threads", 1)
    scores = pd.read_csv(folder / f"{network}.csv", index_col="file")
    assert "trained_on" not in scores
    return held_out.join(scores["score"])


def auc(name, cancers, others):
    area = stats.mannwhitneyu(cancers["score"], others["score"]).statistic / len(cancers) / len(others)
    print(f"AUC on the woman held out, {name}: {area:.3f} ({len(cancers)} against {len(others)})")
    return area


@needs_real_images
def test_single_learns_planted_lesions_from_one_woman_and_finds_them_in_the_other(planted):
    scored = train_and_score(planted, "single", "images.csv", "--batch", 32)
    assert auc("single", scored.query("lesion"), scored.query("not lesion")) > 0.65


@needs_real_images
def test_multi_view_finds_a_planted_lesion_in_either_view(planted):
    breasts = train_and_score(planted, "multi_view", "breasts.csv").drop_duplicates("woman")
    others = breasts.query("shows == ''")
    assert auc("multi_view", breasts.query("shows != ''"), others) > 0.8
    assert auc("in the CC alone", breasts.query("shows == 'CC'"), others) > 0.75
    assert auc("in the MLO alone", breasts.query("shows == 'MLO'"), others) > 0.75


@needs_real_images
def test_prototypes_find_planted_lesions_and_the_strongest_peaks_on_them(planted):
    scored, folder = train_and_score(planted, "prototypes", "images.csv"), planted[0]
    assert auc("prototypes", scored.query("lesion"), scored.query("not lesion")) > 0.8
    model, hits, shares = Model(folder / "prototypes.onnx", 1), [], []
    for name in scored.query("lesion").index:
        image, plain = (prepared_image(folder / part / name)[0] for part in (HELD_OUT, "plain"))
        lesion = image.astype(int) - plain > 16 * 100  # a sixth of its height, in 16 bits
        strongest = next(likeness for likeness in likenesses(model, image) if likeness.of_cancer)
        middle = (np.array(strongest.peak) + 0.5) / strongest.similarity.shape * image.shape
        hits.append(lesion[*middle.astype(int)])
        shares.append(lesion.mean())
    print(f"The middle of the peak's cell is in the lesion in {np.mean(hits):.3f}; by chance, {np.mean(shares):.3f}")
    assert np.mean(shares) < 0.03
    assert np.mean(hits) >= 0.7


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Twenty generated breasts of as many women, and a model of each kind after two epochs, with what it said."""
    folder = tmp_path_factory.mktemp("clinic")
    rows = [(f"dicom/{n}", f"woman {n // 2}", "yes" if n // 2 % 3 == 0 else "no") for n in range(40)]
    for n, (file, _, _) in enumerate(rows):
        tags = {"episode": str(n // 2), "view": ("CC", "MLO")[n % 2], "PatientID": f"W{n // 2}"}
        save(folder / file, breast(n, 1000 + 40 * n, 160, 120), **tags)
    pd.DataFrame(rows, columns=["file", "woman", "cancer"]).to_csv(folder / "labels.csv", index=False)
    return folder, {network: train(folder, network, network, 2) for network in RECIPES}


def train(folder, network, name, epochs):
    options = ("--network", network, "--shrink", 16, "--epochs", epochs)
    return images("train", folder / "labels.csv", "--output", folder / f"{name}.onnx", *options)


def checkpoint(folder, name):
    return torch.load(*folder.glob(f"{name}.training/*.pt"))


@pytest.mark.parametrize(
    ("network", "adam"),
    [("single", [0.005, True, 0]), ("multi_view", [1e-4, False, 1e-6]), ("prototypes", [1e-4, False, 1e-6])],
)
def test_a_stopped_training_ends_like_a_whole_one(clinic, network, adam):
    (folder, said), name = clinic, f"stopped {network}"
    first, second = train(folder, network, name, 1), train(folder, network, name, 2)
    assert "Going on after epoch 1" in second
    assert re.findall("Epoch.*", first + second) == re.findall("Epoch.*", said[network])
    saved, expected = checkpoint(folder, name), checkpoint(folder, network)
    assert all(torch.equal(saved["network"][name], value) for name, value in expected["network"].items())
    assert [saved["optimiser"]["param_groups"][0][key] for key in ("lr", "amsgrad", "weight_decay")] == adam


@pytest.mark.parametrize("network", RECIPES)
def test_an_export_is_pytorch_s_and_knows_its_women_without_naming_them(clinic, network, tmp_path):
    (folder, _), choices = clinic, Choices("resnet18", None, 16, 8, 0, network)
    best = checkpoint(folder, network)["best"]
    per_class = len(best.get("vectors", ())) // 2
    rebuilt = new_network(choices, [True, False] * 4 * per_class, pretrained=False).eval()
    rebuilt.load_state_dict(best)
    batch = as_input(np.stack([prepared_image(folder / f"dicom/{n}")[0] for n in range(0, 40, 4)]))
    batch, model = batch.reshape(-1, 1 + choices.two_views, *batch.shape[2:]), folder / f"{network}.onnx"
    exported = onnxruntime.InferenceSession(model).run(None, {"images": batch})
    assert np.ptp(exported[0]) > 0.002
    for given, expected in zip(exported, rebuilt(torch.from_numpy(batch)), strict=True):
        assert given == pytest.approx(expected.detach().numpy(), abs=0.001)
    assert not re.search(rb"woman \d|site-packages|origins", model.read_bytes())

    later = {"her next round": (breast(90), "W3"), "renamed": (breast(1, 1040, 160, 120), "X1")}
    for name, (pixels, patient) in (later | {"stranger": (breast(91), "X2")}).items():
        save(tmp_path / "later" / name, pixels, episode="E", view="MLO", PatientID=patient)
    save(tmp_path / "later" / "the CC", breast(92), episode="E", PatientID="X2")
    images("score", tmp_path / "later", "--model", model, "--output", tmp_path / "s.csv", "--threads", 1)
    assert pd.read_csv(tmp_path / "s.csv")["trained_on"].tolist() == [1, 1, 0, 0]


def test_each_prototype_is_a_patch_of_another_image_of_its_class_whose_pixels_stay_behind(clinic, tmp_path):
    folder, said = clinic
    model, labels = Model(folder / "prototypes.onnx", 1), pd.read_csv(folder / "labels.csv")
    patches = Patches.beside(model.path)
    assert len(set(patches.lines)) == len(patches.lines) == 6
    for prototype, (line, pixels) in enumerate(zip(patches.lines, patches.pixels, strict=True)):
        file, _, cancer = labels.iloc[line - 2]
        image = prepared_image(folder / file)[0]
        (own,) = [likeness for likeness in likenesses(model, image) if likeness.prototype == prototype]
        assert own.of_cancer == (cancer == "yes")
        assert own.similarity.max() == pytest.approx(1, abs=0.001)
        assert np.array_equal(patch_at(image, own.similarity.shape, *own.peak), pixels)
    assert "Keep it private, even if you share the model" in said["prototypes"]

    (tmp_path / "a.onnx").write_bytes(model.path.read_bytes())
    sheet = ("explain", folder / "dicom/0", "--output", tmp_path / "sheet.png", "--model")
    assert "not shown" in images(*sheet, tmp_path / "a.onnx")
    assert "not shown" not in images(*sheet, model.path)


def test_the_three_kinds_run_as_one_ensemble_in_the_workflow(clinic, tmp_path):
    for n in range(39):  # the last episode has no MLO
        tags = {"episode": f"E{n // 2}", "view": ("CC", "MLO")[n % 2], "PatientID": "X"}
        save(tmp_path / "dicom" / str(n), breast(100 + n, 1000 + 40 * n, 160, 120), **tags)
    outcomes = {"episode": [f"E{n}" for n in range(20)], "outcome": ["normal", "cancer"] * 10}
    pd.DataFrame(outcomes).to_csv(tmp_path / "outcomes.csv", index=False)
    ensemble = {"folder": "dicom", "models": [str(clinic[0] / f"{network}.onnx") for network in RECIPES], "shards": 2}
    north = {"file": "outcomes.csv", "images": ensemble, "analyses": ["scores"]}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump({"cohorts": {"north": north}, "inference": {"bootstrap": 100}}))

    assert "its breast has no usable MLO" in run(tmp_path, "--cores", "1").stdout
    scores = pd.read_csv(tmp_path / "results/private/images/north/scores.csv")
    by_model = scores.groupby(["episode", "model"])["score"].mean().unstack()
    assert set(by_model) == set(RECIPES)
    ai = pd.read_parquet(tmp_path / "results/north/data/episodes.parquet").set_index("episode")["score:ai"]
    assert ai.index[ai.isna()].tolist() == ["E19"]
    assert ai[by_model.index].tolist() == pytest.approx(by_model.mean(axis=1, skipna=False).tolist(), nan_ok=True)


@pytest.mark.parametrize(("shrink", "grid"), [(1, (5, 3)), (8, (9, 5)), (16, (17, 10))])
def test_the_networks_take_any_size_and_every_weight_learns(shrink, grid):
    choices, cancer = Choices("ecaresnet26t", None, shrink, 8, 0), torch.tensor([1.0, 0.0])
    multi_view, prototypes = MultiView(choices, pretrained=False), Prototypes(choices, pretrained=False, per_class=1)
    for network, views in ((multi_view, 2), (prototypes, 1)):
        network.loss(torch.rand(2, views, 130, 75), cancer).backward()
        assert [name for name, weight in network.named_parameters() if weight.grad is None] == []
    full_size = torch.rand(2, 1, 130 * shrink, 75 * shrink)
    score, similarity = prototypes.eval()(full_size)
    assert similarity.shape == (2, 2, *grid)
    assert torch.allclose(score, prototypes.logits(torch.nn.functional.avg_pool2d(full_size, shrink)).sigmoid())


def test_augmentation_moves_a_disc_and_keeps_it_nearly_round():
    y, x = np.mgrid[:256, :128]
    disc = torch.from_numpy((np.hypot(y - 128, x - 64) < 30).astype(np.float32)).expand(50, 1, -1, -1)
    moved = [np.argwhere(image[0] > 0.5) for image in augmented(disc, np.random.default_rng(0)).numpy()]
    assert max(np.sqrt(np.linalg.cond(np.cov(points.T))) for points in moved) < 1.11  # a shear of 5 degrees gives 1.09
    assert np.ptp([points.mean(axis=0) for points in moved], axis=0).min() > 8
