"""The known readers behind a synthetic programme, and their reads of sampled cases."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from doubleread.readers.equations import scale
from doubleread.readers.model import ReaderModel

GOLDEN = (np.sqrt(5) - 1) / 2  # its multiples fill the unit interval evenly, in no simple order
# A TPR of about 16% to 98%. Readers beyond that would not have passed the paper's exclusions.
_PLAUSIBLE_CANCER_EFFECTS = (-1.0, 2.1)


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


@dataclass(frozen=True)
class Population:
    """Means and spreads are of reader effects divided by `scale(sigma)`. A `cancer_tail` near 0 is a normal one."""

    cancer_mean: float
    cancer_spread: float
    cancer_sigma: float
    cancer_tail: float
    no_cancer_mean: float
    no_cancer_spread: float
    no_cancer_sigma: float
    correlation: float

    def readers(self, count: int) -> ReaderModel:
        """Readers placed at the population's quantiles, so that they are the same for every seed."""
        leading = _standardised(ndtri((np.arange(count) + 0.5) / count))
        other = leading[np.argsort(np.argsort(np.arange(1, count + 1) * GOLDEN % 1))]
        other = _standardised(other - leading * (other @ leading) / count)
        following = self.correlation * leading + np.sqrt(1 - self.correlation**2) * other
        heavy = _standardised(np.sinh(self.cancer_tail * leading))
        standard = [np.clip(self.cancer_mean + self.cancer_spread * heavy, *_PLAUSIBLE_CANCER_EFFECTS)]
        standard.append(self.no_cancer_mean + self.no_cancer_spread * following)
        sigma = np.array([self.cancer_sigma, self.no_cancer_sigma])
        names = tuple(f"R{number:0{len(str(count))}d}" for number in range(1, count + 1))
        return ReaderModel(names, np.array(standard) * scale(sigma)[:, None], sigma)


def pattern_chances(model: ReaderModel, pairs: np.ndarray) -> np.ndarray:
    """For each class and pair, the chance that neither, only the second, only the first and both recall."""
    first, second = model.rates[:, pairs[:, 0]], model.rates[:, pairs[:, 1]]
    either = model.either[:, pairs[:, 0], pairs[:, 1]]
    return np.clip(np.stack([1 - either, either - first, either - second, first + second - either], axis=-1), 0, 1)
