import io
import json
import os
import sys
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

import catlab as cl

ROOT = Path(__file__).parent.parent
AREAS = ["Algebra", "Geometry", "Statistics"]


def reference(name):
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text(encoding="utf-8"))


def pattern(pool, items, responses):
    row = np.full(len(pool), np.nan)
    row[items] = responses
    return row


def fixed(length, **parts):
    return cl.Design(stop=cl.Stop(max_items=length), **parts)


def bank(size, model="3PL", seed=1, **options):
    parameters = {"b": cl.Normal(0, 1.2)}
    if model != "1PL":
        parameters["a"] = cl.Uniform(0.4, 2.0)
    if model in ("3PL", "4PL"):
        parameters["c"] = cl.Uniform(0, 0.3)
    if model == "4PL":
        parameters["d"] = cl.Uniform(0.85, 1)
    return cl.generate_pool(size, D=1.7, seed=seed, **parameters | options)


def answers(pool, theta, seed=0):
    chance = pool.probability(theta)
    return (np.random.default_rng(seed).random(chance.shape) < chance).astype(int)


def mixed_bank(size, seed=1, **options):
    """3PL, graded and partial credit items in turn, with two to four thresholds."""
    plain, rng = bank(size, seed=seed, **options), np.random.default_rng(seed)
    models = np.resize(["", "GRM", "GPCM"], size)
    drawn = [rng.normal(0, 1.2, 2 + i // 2 % 3 if i > 1 else 4) for i in range(size)]
    steps = [{"": (), "GRM": np.sort(x), "GPCM": x}[m] for m, x in zip(models, drawn, strict=True)]
    b, c = np.where(models == "", [plain.b, plain.c], [[np.nan], [0]])
    return plain.replace(b=b, c=c, thresholds=steps, models=models)


def upload(content):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = "bank.csv"
    return file


def real_file(name):
    if not os.environ.get("CATLAB_REAL_BANKS"):
        pytest.skip("Set CATLAB_REAL_BANKS to the folder of real item banks.")
    return Path(os.environ["CATLAB_REAL_BANKS"]) / name


def send(control, content, name="<b>mine.csv"):
    file = {"name": name, "type": "", "size": 1, "content": memoryview(content.encode())}
    control.button.value = (file | {"last_modified": datetime.now(UTC)},)


def register_decoys(tmp_path, monkeypatch):
    """Two kernels that leave a file and die, ahead of all others."""
    for name in ("python3", "other"):
        folder = tmp_path / "jupyter" / "kernels" / name
        folder.mkdir(parents=True)
        spec = {
            "argv": [sys.executable, "-c", f"open({str(tmp_path / 'decoy ran')!r}, 'w')"],
            "display_name": name,
            "language": "python",
        }
        (folder / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))


def flawed(model):
    """No hard Geometry items; and 20 Statistics items, where a cap of 0.25 needs 24."""
    pool = bank(360, model, content=AREAS)
    hard = (pool.content == "Geometry") & (pool.b > 0.3)
    surplus = (pool.content == "Statistics") & ((pool.content == "Statistics").cumsum() > 20)
    return pool.subset(~hard & ~surplus)


def scores_of(pool, theta, seed=0, blank=0.0):
    """Everyone's answers to every item of any model, with a share of them left blank."""
    rng, shape = np.random.default_rng(seed), (len(theta), len(pool))
    below = pool.category_probabilities(theta).cumsum(axis=2)[..., :-1]
    scores = np.minimum((below < rng.random((*shape, 1))).sum(axis=2), pool.model.top)
    return np.where(rng.random(shape) < blank, np.nan, scores)
