"""Write the made-up reading bank in data/examples/. Its blueprint was typed by hand."""

import numpy as np
import pandas as pd

from catlab._support.resources import DATA

rng = np.random.default_rng(28)
passages = pd.DataFrame(
    {
        "content": np.resize(["literary", "informational"], 16),
        "passage": [f"P{number:02}" for number in range(1, 17)],
        "level": rng.permutation(np.linspace(-1.6, 1.6, 8)).repeat(2) + rng.normal(0, 0.15, 16),
        "words": rng.integers(25, 76, 16) * 10,
    }
)
bank = passages.loc[passages.index.repeat(rng.permutation(np.resize([6, 7, 8, 9], 16)))]
size = len(bank)
skill = np.resize(["detail", "inference", "vocabulary"], size)
# The most informative items take longest and have long passages, so that the limits cost something.
a = rng.lognormal(-0.1 + (bank["words"] - 500) / 1500 + 0.2 * (skill == "inference"), 0.2)
bank = bank.assign(
    item=[f"R{number:03}" for number in range(1, size + 1)],
    a=a.round(2),
    b=rng.normal(bank["level"], 0.45).round(2),
    c=np.where(rng.random(size) < 0.25, 0, rng.uniform(0.1, 0.25, size)).round(2),
    skill=skill,
    seconds=5 * np.round(rng.lognormal(np.log(60 * a), 0.2) / 5).astype(int),
)
columns = ["item", "a", "b", "c", "content", "passage", "skill", "seconds", "words"]
title = "A made-up reading bank: no real test has these items\nD = 1.7\n"
(DATA / "examples" / "reading_bank.csv").write_text(
    title + bank[columns].to_csv(index=False, lineterminator="\n"), newline="\n"
)
