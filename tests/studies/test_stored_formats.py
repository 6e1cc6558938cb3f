"""Files that earlier releases wrote. They must open whole, so never write them again."""

import shutil

import numpy as np
import pytest
from helpers import ROOT
from pytest import approx

import catlab as cl

FILES = ROOT / "tests" / "format_1_files"
HALF_DONE = ROOT / "tests" / "format_1_half_done"  # 0.2.0, stopped by Ctrl-C


def test_a_study_and_its_run_open_and_their_numbers_still_hold():
    saved = cl.read_results(ROOT / "tests" / "format_1")
    assert saved.version == "0.1.0"
    assert cl.load_study(ROOT / "tests" / "format_1" / "specification.toml") == saved.study
    assert saved.mean().to_numpy() == approx(
        cl.run_study(saved.study).mean()[saved.mean().columns].to_numpy(), nan_ok=True
    )


def test_a_half_done_study_opens_with_every_finished_simulation():
    with pytest.warns(UserWarning, match="Only 3 of 4.*catlab 0.2.0"):
        saved = cl.read_results(HALF_DONE)
    assert saved.version == "0.2.0"
    assert "Only 3 of 4" in repr(saved)
    again = cl.run_study(saved.study, progress=False)
    assert "Only" not in repr(again)
    keys = ["length", "replication", "measure"]
    old, new = (x.measures.set_index(keys)["value"] for x in (saved, again))
    assert old.index.droplevel("measure").unique().tolist() == [(4, 1), (4, 2), (6, 2)]
    assert old.to_numpy() == approx(new[old.index].to_numpy(), abs=1e-6, nan_ok=True)


def test_a_half_done_study_is_not_resumed_by_another_release(tmp_path):
    folder = shutil.copytree(HALF_DONE, tmp_path / "study")
    before = sorted(folder.rglob("*"))
    with pytest.raises(ValueError, match=r"0\.2\.0 began the study.*read_results"):
        cl.run_study(folder / "specification.toml", folder)
    assert sorted(folder.rglob("*")) == before
    shutil.rmtree(folder / "finished")
    with pytest.raises(ValueError, match=r"Only 0 of 4.*another folder"):
        cl.read_results(folder)


def test_a_design():
    assert cl.load_design(FILES / "design.toml") == cl.Design(
        start=cl.Uniform(-1, 1),
        select=cl.Switch(cl.LikelihoodWeighted(), cl.MaxInformation(), cl.AfterItems(3)),
        estimate=cl.ML(until_mixed=cl.EAP(sd=2)),
        content=cl.KingsburyZara({"Géométrie": 0.4, "=x": 0.6}),
        exposure=cl.Randomesque(3),
        stop=cl.Stop(se=0.3, min_items=5, max_items=40),
        optimum=cl.ReferenceItem(1.5),
    )


@pytest.mark.parametrize("name", ["pool.csv", "pool.xlsx"])
def test_a_pool(name):
    assert cl.read_pool(FILES / name) == cl.ItemPool(
        [1 / 3, np.nan, np.nan],
        a=[1.2, 2, 0.5],
        c=[0.2, 0, 0],
        d=[0.98, 1, 1],
        D=1.7,
        ids=["007", "NA", "x"],
        content=["Géométrie", "=x", "=x"],
        thresholds=[(), (-1, 0.5), (1, 0, 2)],
        models=[None, "GRM", "GPCM"],
        attributes={"year": [2025, 2026, 2026]},
    )


def test_a_start_that_an_earlier_release_wrote_by_default_leaves_the_first_item_alone(tmp_path):
    text = """format = 1\ncatlab = "0.2.0"\n[design]\nkind = "Design"\nstart = 0.0
        select = { kind = "LikelihoodWeighted", bounds = [-4, 4] }\nstop = { max_items = 1 }"""
    pool, firsts = cl.ItemPool(b=[0, 3], a=[1, 2], D=1), []
    for version in ("0.2.0", cl.__version__):
        (tmp_path / version).write_text(text.replace("0.2.0", version))
        firsts.append(cl.LiveTest(pool, cl.load_design(tmp_path / version)).item)
    assert firsts == [1, 0]


@pytest.mark.parametrize("load", [cl.load_design, cl.load_study])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"x = " + b"[" * 5000 + b"]" * 5000, "nested"),
        (b"[design" + b".select" * 900 + b"]", "nested"),
        ('name = "Géométrie"'.encode("cp1252"), "not UTF-8"),
    ],
)
def test_toml_that_cannot_be_read(tmp_path, load, content, cause):
    (tmp_path / "file.toml").write_bytes(b"format = 1\n" + content)
    with pytest.raises(ValueError, match=cause):
        load(tmp_path / "file.toml")


def test_a_study_that_an_earlier_release_wrote_keeps_its_first_items(tmp_path):
    (tmp_path / "study.toml").write_text(
        """format = 1\ncatlab = "0.2.0"\npool = { size = 30, D = 1 }\npopulation = { examinees = 9 }
        [design]\nstart = 1.0\nselect = { kind = "PosteriorWeighted" }\nstop = { max_items = 1 }"""
    )
    design = cl.load_study(tmp_path / "study.toml").design
    assert (design.start, design.select.use_start) == (1, False)
