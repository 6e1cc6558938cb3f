"""Time each method, with the other parts at their defaults: examinees per CPU-second."""

import time

import numpy as np
from workloads import workloads

import catlab as cl

EXAMINEES, SEED = 4000, 2027
THIRTY = cl.Design(stop=cl.Stop(max_items=30))
PARTS = {
    "select": [
        cl.MaxInformation(), cl.LikelihoodWeighted(), cl.PosteriorWeighted(), cl.KullbackLeibler(),
        cl.PosteriorKullbackLeibler(), cl.MinExpectedVariance(), cl.OwenSelection(),
        cl.MatchDifficulty(), cl.Stratified(), cl.InformationAtCut(0), cl.TargetSuccess(0.7),
        cl.RandomSelection(), cl.Rule(lambda choice: -abs(choice.b - choice.estimate)),
    ],
    "estimate": [cl.MAP(), cl.ML(), cl.WL(), cl.Owen()],
    "exposure": [cl.Randomesque(10), cl.Progressive(), cl.SympsonHetter(0.2)],
    "stop": [
        cl.Stop(cut=0, indifference=0.2, max_items=30), cl.Stop(information=0.5, max_items=30)
    ],
    "optimum": [
        cl.ReferenceItem(), cl.AtCut(0), cl.AtSuccess(0.7), cl.DifficultyOnly(), cl.Weighted()
    ],
}  # fmt: skip


def report(name: str, pool: cl.ItemPool, design: cl.Design) -> None:
    theta, began = cl.Normal().sample(EXAMINEES, SEED), time.process_time()
    length = len(cl.simulate(pool, design, theta, seed=SEED).steps) / EXAMINEES
    speed = EXAMINEES / (time.process_time() - began)
    print(f"{name[:50]:<52}{speed:>9,.0f}   length {length:.0f}", flush=True)


def main() -> None:
    bank = next(work.pool for work in workloads(SEED) if work.name == "W4")
    cl.simulate(bank, THIRTY, [0], seed=SEED)  # loads what is loaded once
    for role, parts in PARTS.items():
        for part in parts:
            report(repr(part), bank, THIRTY.replace(**{role: part}))
    steps = bank.b[:, None] + np.array([-1.2, -0.4, 0.4, 1.2])
    for model in ("GRM", "GPCM"):
        pool = cl.ItemPool(a=bank.a, thresholds=steps, models=model, D=bank.D)
        for rule in (cl.EAP(), cl.ML()):
            report(f"{model}, {type(rule).__name__}", pool, THIRTY.replace(estimate=rule))


if __name__ == "__main__":
    main()
