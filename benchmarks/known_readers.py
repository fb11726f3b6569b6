"""What pairing on flags would really give in each bundled country, on the known readers behind its cohort."""

import doubleread
from benchmarks import Result
from doubleread.config.vocabulary import COUNTRIES
from doubleread.pairing.advice import draw_rota, plan_pairs
from doubleread.pairing.projection import Projection
from doubleread.papers.cohorts.countries import known_readers
from doubleread.stats.streams import stream


def run() -> list[Result]:
    results = []
    for country in COUNTRIES:
        readers = doubleread.fit_readers(doubleread.load_cohort(country))
        pairing, rng = readers.settings.pairing, stream(readers.settings.seed, country, "advice")
        rota = draw_rota(readers.model, pairing.days, pairing.readers_per_day, pairing.across_sites, rng)
        plans = plan_pairs(Projection(readers.model), rota, "fewest_false_positives")
        for basis, either in (("advised", plans.optimiser.either), ("realised", known_readers(country).either)):
            random = plans.schedules["random"].rates(either)
            optimal, similar = (
                100 * (plans.schedules[name].rates(either) - random) for name in ("optimal", "similar_fpr")
            )
            kept = optimal[1] / similar[1]
            measured = (
                f"TPR {optimal[0]:+.3f} against {similar[0]:+.3f}; FPR {optimal[1]:+.3f} against {similar[1]:+.3f} "
                f"({kept:.0%})"
            )
            what = f"{country}, {basis}: `optimal` against `similar_fpr`, in points from random"
            results.append(
                (what, measured, "80% of the cut, no lower TPR", bool(kept >= 0.8 and optimal[0] >= similar[0]))
            )
    return results
