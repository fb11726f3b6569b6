"""Each script's `main`, called without Snakemake, feeds the next."""

import advise_pairing
import build_cohort
import check_data
import evaluate_pathways
import fit_readers
import pytest
import simulate_pairing
from studies import write_extract

from doubleread.config.load import settings_with
from doubleread.readers.model_file import FittedReaders
from doubleread.results.catalogue import COHORT_FILES, TABLES
from doubleread.results.tables import METRIC_COLUMNS, read_table, wide


def test_the_analysis_scripts_write_their_tables_in_the_shared_shape(tmp_path):
    write_extract(tmp_path / "extract.csv", 1500)
    params = settings_with(pairing={"days": 5}, inference={"bootstrap": 100}).model_dump(mode="json")
    params |= {"name": "a", "source": {"file": str(tmp_path / "extract.csv")}, "analyses": ["pairing", "pathways"]}
    data, fitted, final = [tmp_path / name for name in COHORT_FILES], tmp_path / "readers.json", tmp_path / "model.json"
    outputs = {name: tmp_path / f"{name}.csv" for name in TABLES}
    build_cohort.main([], outputs | {"data": data}, params)
    check_data.main(data, outputs, params)
    fit_readers.main(data, outputs | {"model": fitted}, params)
    simulate_pairing.main([fitted], outputs, params)
    advise_pairing.main([fitted], outputs | {"model": final}, params)
    evaluate_pathways.main(data, outputs, params | {"kept_reader": "first"})
    for name in ("reader_model", "readers", "pairing", "pairing_advice", "pathways", "arbiter"):
        table = read_table(outputs[name])
        assert tuple(table) == METRIC_COLUMNS
        assert table["value"].notna().all()
        assert not table.duplicated(["name", "metric"]).any()
    assert FittedReaders.load(final).tpr_weight == pytest.approx(
        read_table(outputs["pairing_frontier"]).query("chosen")["tpr_weight"].item()
    )
    check = wide(read_table(outputs["data_check"]))
    assert (
        wide(read_table(outputs["pathways"])).loc["current", ["tp", "fn"]].sum() == check.loc["split", "test_cancers"]
    )
