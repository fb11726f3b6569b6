"""The whole reader analysis of one cohort."""

from collections.abc import Iterator
from dataclasses import asdict, replace

import numpy as np

from doubleread.cohort import Cohort
from doubleread.config.settings import ReaderModelSettings
from doubleread.config.vocabulary import CLASSES
from doubleread.errors import InputError
from doubleread.readers import description, drift, programme
from doubleread.readers.audit import audit_tables
from doubleread.readers.decision_fit import fit_decisions
from doubleread.readers.equations import scale
from doubleread.readers.fit import SIGMA_BOUNDS, Fit, fit_exact, fit_paper
from doubleread.readers.likelihood import exact_likelihood
from doubleread.readers.model import Posterior
from doubleread.readers.model_file import FittedReaders
from doubleread.readers.patterns import Reads
from doubleread.readers.shrunk import fit_shrunk
from doubleread.readers.validation import failure, validation_tables
from doubleread.results.tables import Tables, notes_table, table_of
from doubleread.stats.streams import stream


def _point_fit(reads: Reads, posterior: Posterior, estimator: str, min_pair_cancers: int) -> Fit:
    if estimator == "paper":
        return fit_paper(reads, min_pair_cancers)
    if estimator == "exact":
        return fit_exact(reads)
    model = posterior.point()
    thetas = np.column_stack([model.effects / scale(model.sigma)[:, None], np.log(model.sigma)])
    values = [exact_likelihood(patterns)(theta).value for patterns, theta in zip(reads.patterns, thetas, strict=True)]
    return Fit(model, np.array(values), reads)


def _notes(fit: Fit, estimator: str) -> Iterator[tuple[str, str]]:
    if estimator != "shrunk":
        yield "estimator", f"The simulated year uses the `{estimator}` estimator; the audit and advice use `shrunk`."
    for name, sigma, patterns in zip(CLASSES, fit.model.sigma, fit.reads.patterns, strict=True):
        if np.isclose(sigma, SIGMA_BOUNDS).any():
            yield name, f"Sigma reached its bound of {sigma:g}: the data do not pin it down. The readers' rates hold."
        recalls, reads = patterns.by_reader("cases")
        if estimator != "shrunk" and (unseen := (reads == 0).sum()):
            yield name, f"{unseen} readers have no usable read of this class, so they have no estimate for it."
        if estimator != "shrunk" and (certain := ((reads > 0) & ((recalls == 0) | (recalls == reads))).sum()):
            yield name, f"{certain} readers recalled none or all of this class: a rate of 0 or 1, and no finite effect."


def _as_they_read_now(cohort: Cohort, reads: Reads) -> tuple[Reads, float | None]:
    """The reads with the older ones discounted, and the half-life of that in days, if readers are seen to drift."""
    age = drift.ages(cohort)
    if age is None or (days := drift.half_life(reads, age)) is None:
        return reads, None
    return replace(reads, weight=reads.weight * 0.5 ** (age / days)), days


def _assumptions(cohort: Cohort, validated: bool, half_life: float | None) -> Iterator[str]:
    if {"final_recall", "reader"} & set(cohort.info.illustrative):
        made_up = "final decisions" if "final_recall" in cohort.info.illustrative else "readers"
        yield f"The {made_up} in this cohort are made up, so this is only an illustration."
    if cohort.info.blind is None:
        yield "It assumes that the second reader does not see the first read, which the programme should confirm."
    if not validated:
        yield "The model of the readers could not be checked against later episodes."
    if half_life:
        yield (
            f"Readers' habits drift, so a read counts half as much for every {half_life:,.0f} days of its age, and the "
            "study should be run again as often."
        )


def _advice_notes(cohort: Cohort, validated: bool, failed: str | None) -> Iterator[tuple[str, str]]:
    """What stands in the way of the advice, with the keys that would clear it."""
    if failed:
        yield "validation", failed
    if not validated:
        needs = "cancers in both halves of the dates, or over two readers of a case"
        yield "validation", f"The model was not checked: that needs {needs}."
    if cohort.info.blind is None and cohort.double_read:
        yield "blind", "Set programme.blind to true if the second reader does not see the first read, or else to false."


def analyse_readers(
    cohort: Cohort, settings: ReaderModelSettings, level: float, seed: int
) -> tuple[FittedReaders, Tables]:
    """The fitted readers, and every table of the stage `readers`."""
    info = cohort.info
    if not len(cohort.reads):
        raise InputError(f"{info.name} has no reads by identified readers. Map the reader columns.")
    reads = Reads.of(cohort)
    posterior = fit_shrunk(reads, settings.draws, stream(seed, info.name, "readers"))
    fit = _point_fit(reads, posterior, settings.estimator, settings.min_pair_cancers)
    model, classes = fit.model, fit.reads.patterns
    prevalence = float(np.average(reads.cancer, weights=reads.weight * reads.was_read))
    pools = programme.pools(cohort, reads, posterior)
    validation = validation_tables(cohort, reads, stream(seed, info.name, "validation"))
    failed, counts = failure(validation["validation"]), programme.final_recalls(cohort)
    validated = not validation["validation"].empty
    recent, half_life = _as_they_read_now(cohort, reads)
    now = fit_shrunk(reads, settings.draws, stream(seed, info.name, "recent"), recent) if half_life else posterior
    fitted = FittedReaders(
        cohort=info.name,
        synthetic=info.synthetic,
        prevalence=prevalence,
        arbitration=info.arbitration,
        estimator=settings.estimator,
        model=model,
        posterior=now,
        sites=programme.main_sites(cohort, reads),
        pools=pools,
        final_recalls=counts,
        cautions=programme.cautions(cohort, reads, prevalence, bool(pools)),
        level=level,
        decisions=fit_decisions(cohort, recent, now, counts, stream(seed, info.name, "decisions")),
        last_read=drift.last_reads(cohort, reads),
        half_life=half_life,
        obstacles=[*programme.obstacles(cohort), *filter(None, [failed])],
        assumptions=list(_assumptions(cohort, validated, half_life)),
    )
    shown = posterior if settings.estimator == "shrunk" else None
    model_fit = description.model_fit_table(model, classes, level)
    notes = [*_notes(fit, settings.estimator), *_advice_notes(cohort, validated, failed)]
    return fitted, {
        "reader_model": description.reader_model_table(model, fit.log_likelihood, model_fit, shown, level),
        "readers": description.readers_table(model, classes, shown, level),
        "model_fit": model_fit,
        "sample": description.sample_table(cohort, fit.reads),
        "model_exclusions": table_of("model_exclusions", map(asdict, fit.exclusions)),
        **audit_tables(cohort, reads, posterior, level),
        **validation,
        "reader_notes": notes_table(notes),
    }
