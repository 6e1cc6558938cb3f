"""The design replayed on real answers, beside each person's score on the full bank."""

import pandas as pd

from catlab._support.text import counted
from catlab._support.validate import Shortage
from catlab.audit import wording
from catlab.audit.diagnosis import Diagnosis
from catlab.engine.responses import NOT_GIVEN, response_matrix
from catlab.engine.simulate import simulate
from catlab.studies.agreement import agreement, full_bank_scores


class Replay(wording.Findings):
    """`agreement` is on the reporting scale, with the `mean` and `sd` of the full-bank scores."""

    def __init__(self, found: Diagnosis, responses: pd.DataFrame) -> None:
        pool, design, self._scale = found.run.pool, found.trial.used, found.scale
        if isinstance(design.start, tuple):
            raise ValueError(
                "start has a value for each simulated examinee, so no replay can use it."
            )
        responses, full = full_bank_scores(pool, responses, design.estimate)
        self._ceded, fixed = found.concessions, design.select.preassembled
        named = pool.positions(fixed.items if fixed else [])
        self._has_gaps = bool((response_matrix(pool, responses)[:, named] == NOT_GIVEN).any())
        try:
            self.run = simulate(pool, design, full, responses=responses, seed=found.seed)
        except Shortage:  # too few items were answered to share the load
            self._ceded = "without the exposure cap"
            design = design.replace(exposure=None)
            self.run = simulate(pool, design, full, responses=responses, seed=found.seed)
        self.agreement = self._scale.table(agreement(self.run, found.standards.cuts))
        self.agreement["answered"] = responses.notna().sum(axis=1).mean()
        self.agreement["mean"] = self._scale.score(full.mean())
        self.agreement["sd"] = self._scale.sd * full.std()

    def findings(self) -> list[str]:
        value, text = self.agreement, self._scale.text
        if not value["examinees"]:
            return [
                "The test could not be replayed: nobody answered the items that it begins with."
            ]
        who = counted(int(value["examinees"]), "person", "people")
        ceded = f", {self._ceded}," if self._ceded else ""
        relation = f"typically differ by {text(value['rms_difference'], 2)} from"
        if pd.notna(value["correlation"]):
            relation = f"correlate {value['correlation']:.3f} with, and {relation},"
        sentences = [
            f"The test was replayed{ceded} on the recorded answers of {who}. "
            f"After {value['length']:.1f} items on average, their scores {relation} "
            f"their scores on all their answers ({value['answered']:.0f} items on average)."
        ]
        if "same_level" in value:
            sentences.append(f"Both scores give the same level for {value['same_level']:.1%}.")
        if (share := value["length"] / value["answered"]) > 0.5:
            sentences.append(
                f"The replay used {share:.0%} of their answers, so this agreement says little."
            )
        if self._has_gaps:
            sentences.append(
                "A fixed item that a person did not answer was left out of their test."
            )
        if value["ran_out"]:
            sentences.append(
                f"{wording.percent(value['ran_out'])} of the replays ended early, as no recorded "
                "answer was left."
            )
        return sentences
