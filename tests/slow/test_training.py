"""`doubleread images train`. It needs the extra `train`, and timm's weights of ResNet-18."""

import re
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import ndimage, stats

if not find_spec("timm"):
    pytest.skip("it needs the extra `train`", allow_module_level=True)

import onnxruntime
import torch
from mammograms import REAL, breast, needs_real_images, save

from doubleread.cli import cli
from doubleread.imaging.prepare import as_input
from doubleread.imaging.training.examples import prepared_image
from doubleread.imaging.training.fitting import augmented
from doubleread.imaging.training.network import Network
from doubleread.imaging.training.recipe import Choices

pytestmark = pytest.mark.slow
ROWS, COLUMNS = 128, 64


def images(*arguments):
    return CliRunner().invoke(cli, ["images", *map(str, arguments)], catch_exceptions=False).stdout


def patches(folder, woman, count, every, rng):
    """Tissue from the woman's four images on a black ground. One in `every` has a round lesion somewhere."""
    rows, (y, x) = [], np.mgrid[:ROWS, :COLUMNS]
    for file in sorted(REAL.glob(f"*{woman}*.dcm")):
        image = prepared_image(file)[0][::2, ::2] / 16
        inside = ndimage.minimum_filter(image, (ROWS, COLUMNS), mode="constant") > 300
        for number, (row, column) in enumerate(rng.choice(np.argwhere(inside), count // 4, replace=False)):
            patch = image[row - ROWS // 2 : row + ROWS // 2, column - COLUMNS // 2 : column + COLUMNS // 2]
            if cancer := number % every == 0:
                distance = np.hypot(y - rng.uniform(20, ROWS - 20), x - rng.uniform(15, COLUMNS - 15))
                patch = patch + 600 * np.sqrt(np.clip(1 - (distance / rng.uniform(5, 9)) ** 2, 0, None))
            pixels, name = np.pad(patch.clip(0, 4095), ((10, 10), (0, 30))).astype(np.uint16), f"{file.stem}-{number}"
            save(folder / woman / name, pixels, episode=str(len(rows)), PatientID=woman)
            rows.append((f"{woman}/{name}", file.stem, int(cancer)))
    return pd.DataFrame(rows, columns=["file", "woman", "cancer"])


@needs_real_images
def test_planted_lesions_are_learnt_from_one_woman_and_found_in_the_other(tmp_path):
    """A test of the machinery only. Within the first woman, each of her images stands for a woman in the split."""
    rng, model = np.random.default_rng(0), tmp_path / "a.onnx"
    patches(tmp_path, "P_00173", 880, 11, rng).to_csv(tmp_path / "labels.csv", index=False)
    held_out = patches(tmp_path, "P_00820", 200, 2, rng)
    print(images("train", tmp_path / "labels.csv", "--output", model, "--shrink", 16, "--batch", 32, "--epochs", 6))
    images("score", tmp_path / "P_00820", "--model", model, "--output", tmp_path / "s.csv", "--threads", 1)
    scores = pd.read_csv(tmp_path / "s.csv", index_col="file")
    score, cancer = scores["score"][held_out["file"].str[8:]].to_numpy(), held_out["cancer"].to_numpy(bool)
    auc = stats.mannwhitneyu(score[cancer], score[~cancer]).statistic / cancer.sum() / (~cancer).sum()
    print(f"AUC on the woman held out: {auc:.3f}")
    assert auc > 0.65
    assert "trained_on" not in scores


def test_a_stopped_training_ends_like_a_whole_one_and_its_export_is_pytorch_s_and_knows_its_women(tmp_path):
    rows = [(f"dicom/{n}", f"woman {n // 2}", "yes" if n % 4 == 0 else "no") for n in range(20)]
    for n, (file, _, _) in enumerate(rows):
        save(tmp_path / file, breast(n, 1000 + 80 * n, 160, 120), episode=str(n), PatientID=f"W{n // 2}")
    pd.DataFrame(rows, columns=["file", "woman", "cancer"]).to_csv(tmp_path / "labels.csv", index=False)

    def train(name, epochs):
        return images("train", tmp_path / "labels.csv", "--output", tmp_path / name, "--shrink", 16, "--epochs", epochs)

    whole, first, second = train("whole.onnx", 2), train("a.onnx", 1), train("a.onnx", 2)
    assert "Going on after epoch 1" in second
    assert re.findall("Epoch.*", first + second) == re.findall("Epoch.*", whole)
    saved, expected = (torch.load(*tmp_path.glob(f"{name}.training/*.pt")) for name in ("a", "whole"))
    assert all(torch.equal(saved["network"][name], value) for name, value in expected["network"].items())
    assert [saved["optimiser"]["param_groups"][0][key] for key in ("lr", "amsgrad", "weight_decay")] == [0.005, True, 0]

    network = Network(Choices("resnet18", None, 16, 8, 0), pretrained=False).eval()
    network.load_state_dict(saved["best"])
    batch = as_input(np.stack([prepared_image(tmp_path / file)[0] for file, _, _ in rows[::4]]))
    (exported,) = onnxruntime.InferenceSession(tmp_path / "a.onnx").run(None, {"images": batch})
    assert np.ptp(exported) > 0.002
    assert exported == pytest.approx(network(torch.from_numpy(batch)).detach().numpy(), abs=0.001)
    assert not re.search(rb"woman \d|site-packages", (tmp_path / "a.onnx").read_bytes())

    later = tmp_path / "later"
    save(later / "her next round", breast(90), PatientID="W3")
    save(later / "renamed", breast(0, 1000, 160, 120), PatientID="X1")
    save(later / "stranger", breast(91), PatientID="X2")
    images("score", later, "--model", tmp_path / "a.onnx", "--output", tmp_path / "s.csv", "--threads", 1)
    assert pd.read_csv(tmp_path / "s.csv")["trained_on"].tolist() == [1, 1, 0]


def test_augmentation_moves_a_disc_and_keeps_it_nearly_round():
    y, x = np.mgrid[:256, :128]
    disc = torch.from_numpy((np.hypot(y - 128, x - 64) < 30).astype(np.float32)).expand(50, 1, -1, -1)
    moved = [np.argwhere(image[0] > 0.5) for image in augmented(disc, np.random.default_rng(0)).numpy()]
    assert max(np.sqrt(np.linalg.cond(np.cov(points.T))) for points in moved) < 1.11  # a shear of 5 degrees gives 1.09
    assert np.ptp([points.mean(axis=0) for points in moved], axis=0).min() > 8
