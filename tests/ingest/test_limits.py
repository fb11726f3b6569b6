"""Small files that stand for enormous ones are refused before they fill memory."""

import bz2
import gzip
import zipfile

import pandas as pd
import pytest
from ingest.extracts import assert_same, table

from doubleread.config import load_study
from doubleread.errors import InputError
from doubleread.pairing.rota import read_rota

TEXT = table().to_csv(index=False).encode()


def packed(folder, start, repeated, millions):
    """A gzip file may be many, one after another."""
    (file := folder.path / "extract.csv.gz").write_bytes(
        gzip.compress(start) + gzip.compress(repeated * 10**6) * millions
    )
    return str(file)


@pytest.mark.parametrize(
    ("repeated", "millions", "cause"),
    [
        (b"e,normal,0,0,,0.1,A,B\n", 110, "100 times its size"),
        (b"\n", 3000, "empty lines"),
        (b"\r\n", 3000, "empty lines"),
        (b" \n", 3000, "empty lines"),
        (b",,,,,,,\n", 500, "100 times its size"),
        (b"x", 3000, "a line is over the limit"),
    ],
)
def test_a_small_gz_that_unpacks_to_gigabytes(folder, repeated, millions, cause):
    assert cause in folder.refusal(packed(folder, TEXT, repeated, millions))


def test_as_many_empty_rows_as_a_worksheet_has_are_read(folder):
    assert_same(folder.read(packed(folder, TEXT, b",,,,,,,\n", 1)), folder.read(table()))


def test_a_rota_has_the_same_limits(folder):
    with pytest.raises(InputError, match="over the limit"):
        read_rota(packed(folder, b"day,reader\n", b"Monday,A\n", 110))


def test_another_compression_is_not_unpacked(folder):
    (file := folder.path / "extract.csv.bz2").write_bytes(bz2.compress(TEXT))
    assert "unpack it" in folder.refusal(str(file))


def with_stray_cell(folder, cell):
    with pd.ExcelWriter(file := str(folder.path / "extract.xlsx"), engine="xlsxwriter") as book:
        table().to_excel(book, sheet_name="data", index=False)
        book.sheets["data"].write(cell, " ")
    return file


def test_a_stray_cell_is_named_or_passed_over(folder):
    assert "stray cell" in folder.refusal(with_stray_cell(folder, "XFD1048576"))
    assert_same(folder.read(with_stray_cell(folder, "AZ5000")), folder.read(table()))


def test_a_workbook_that_ends_its_reader_is_refused(folder, monkeypatch):
    file = with_stray_cell(folder, "K1")
    (folder.path / "sitecustomize.py").write_text("import os; os._exit(134)")
    monkeypatch.setenv("PYTHONPATH", str(folder.path))
    assert "than memory holds" in folder.refusal(file)


def test_a_workbook_that_unpacks_to_too_much(folder):
    with zipfile.ZipFile(file := with_stray_cell(folder, "K1"), "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet2.xml", b" " * 60_000_000)
    assert "100 times its size" in folder.refusal(file)


def aliases(form):
    return "a0: &a0 {x: y}\n" + "".join(f"a{n + 1}: &a{n + 1} {form % ', '.join([f'*a{n}'] * 30)}\n" for n in range(7))


@pytest.mark.parametrize(
    "text",
    [
        "cohorts: " + "[" * 5000 + "]" * 5000,
        "cohorts: " + "{a: " * 5000 + "}" * 5000,
        "cohorts:\n" + "- " * 5000,
        "cohorts: " + "[" * 30 + "]" * 30,
        "cohorts: &self {north: *self}",
        aliases("[%s]"),
        aliases("{<<: [%s]}"),
        aliases("[%s]") + "*a7 : key",
        "#" * 600_000,
    ],
    ids=range(9),
)
def test_a_config_beyond_the_limits(tmp_path, text):
    (file := tmp_path / "study.yaml").write_text(text)
    with pytest.raises(InputError, match="over the limit"):
        load_study([file])


def test_a_config_may_share_settings_by_aliases(folder):
    text = f"cohorts:\n  a: &a {{file: {folder.save(table())}}}\n  b: {{<<: *a, synthetic: true}}"
    (file := folder.path / "study.yaml").write_text(text)
    assert [cohort.source.synthetic for cohort in load_study([file]).cohorts.values()] == [False, True]
