"""Formats 2 and 3 of a pool's file, and standard errors in a study's files."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, fixed, mixed_bank, upload

import catlab as cl

# Written once, by the release that brought each format. Never write them again.
FILES = ROOT / "tests" / "format_2_and_3_files"
NAN = np.nan
REVERSED = cl.ItemPool(
    [1 / 3, NAN, NAN],
    a=[1.2, 2, 0.5],
    c=[0.2, 0, 0],
    d=[0.98, 1, 1],
    D=1.7,
    ids=["007", "NA", "x"],
    content=["Géométrie", "=x", "=x"],
    thresholds=[(), (-1, 0.5), (1,)],
    models=[None, "GRM", "GPCM"],
    reverse_keyed=[True, True, False],
    attributes={"se_b": [0.5, 0.25, 0.125]},
)
CALIBRATED = REVERSED.replace(
    attributes={"SE(b)": [1, 2, 3]},
    standard_errors={
        "se_a": [0.1 / 3, 0.2, 0],
        "se_b": [1e-7, NAN, NAN],
        "se_c": [0.3, NAN, NAN],
        "se_d": [0.01, NAN, NAN],
        "se_b1": [NAN, 0.11, 0.13],
        "se_b2": [NAN, 0.12, NAN],
    },
)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(("version", "pool"), [(2, REVERSED), (3, CALIBRATED)])
def test_a_stored_pool_opens_and_is_still_written_so(version, pool, suffix, tmp_path):
    name = f"pool_{version}{suffix}"
    assert cl.read_pool(FILES / name) == pool
    cl.write_pool(pool, tmp_path / name)
    read = pd.read_csv if suffix == ".csv" else partial(pd.read_excel, engine="openpyxl")
    pd.testing.assert_frame_equal(read(tmp_path / name), read(FILES / name))


@pytest.mark.parametrize("name", ["pool.csv", "pool.xlsx"])
def test_every_digit_comes_back(name, tmp_path):
    errors = np.random.default_rng(1).exponential(0.1, 60)
    pool = mixed_bank(60).replace(standard_errors={"se_a": errors, "se_b3": 1 / 7})
    cl.write_pool(pool, tmp_path / name)
    back = cl.read_pool(tmp_path / name)
    assert back == pool
    np.testing.assert_array_equal(back.standard_errors, pool.standard_errors)


@pytest.mark.parametrize("options", [{}, {"columns": {"b": "b"}}])
def test_in_format_1_their_names_are_attributes(options, tmp_path):
    cl.write_pool(cl.ItemPool([0.5, 1], attributes={"se_b": 0.1}, D=1), tmp_path / "pool.csv")
    assert pd.read_csv(tmp_path / "pool.csv")["catlab_format"].tolist() == [1, 1]
    back = cl.read_pool(tmp_path / "pool.csv", **options)
    assert (back.standard_errors, back.attributes["se_b"].tolist()) == (None, [0.1, 0.1])


def test_an_edited_file():
    header, rows = (FILES / "pool_3.csv").read_text(encoding="utf-8-sig").split("\n", 1)
    respelt = header.replace("se_b,", "SE B,").replace("se_a", "SE_A")
    assert cl.read_pool(upload(f"{respelt}\n{rows}")) == CALIBRATED
    with pytest.raises(ValueError, match=r"se_b1 is '-0.11' in row 3"):
        cl.read_pool(upload(f"{header}\n{rows.replace('0.11', '-0.11')}"))
    with pytest.raises(ValueError, match="newer format"):
        cl.read_pool(upload(f"{header}\n{rows.replace('1.7,3', '1.7,4')}"))


def test_a_study_keeps_them_and_can_be_resumed(tmp_path):
    study = cl.Study(pool=CALIBRATED, design=fixed(2), population=cl.Population(20))
    for _ in range(2):
        cl.run_study(study, tmp_path / "out", progress=False)
    assert cl.read_results(tmp_path / "out").study.pool == CALIBRATED
    other = CALIBRATED.replace(standard_errors={"se_a": 0.1})
    changed = cl.Study(pool=other, design=fixed(2), population=cl.Population(20))
    with pytest.raises(ValueError, match="standard_errors"):
        cl.run_study(changed, tmp_path / "out", progress=False)


def test_a_study_without_them_does_not_mention_them(tmp_path):
    study = cl.Study(pool=REVERSED, design=fixed(2), population=cl.Population(20))
    cl.run_study(study, tmp_path / "out", progress=False)
    assert "standard_errors" not in (tmp_path / "out" / "specification.toml").read_text("utf-8")
