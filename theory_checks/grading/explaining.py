"""The likely cause of lost marks. The engine tests the causes; this chooses what it is shown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from theory_checks.engine.causes import Diagnosis, Study
from theory_checks.engine.causes.objectives import assuming_unit_columns
from theory_checks.engine.causes.stopping import tighter_settings
from theory_checks.engine.causes.study import SEVERAL, of_the_answer
from theory_checks.engine.diagnose import on_failures, on_probes
from theory_checks.engine.examiner import Examiner
from theory_checks.engine.trial import Finding
from theory_checks.grading import wording
from theory_checks.grading.loading.notes import Loading
from theory_checks.grading.mark import Cause
from theory_checks.grading.scoring import NEAR
from theory_checks.grading.session import Session
from theory_checks.grading.suite import Item, Suite
from theory_checks.outcome import Verdict

STOPPING = ("one-sweep", "stops-early", "zeros", "misses-features")
STOPPING_SLIPS = ("alias", "inverted", "signed", "misspelt")
IS_ZERO = of_the_answer(lambda answer: not answer.w.any())
UNMOVED = Diagnosis(
    "stops-early", "it returns all zeros; it may stop early, before w has moved", IS_ZERO
)
DIVERGED = Diagnosis("diverges", "", lambda finding: finding.certificate.excess > 1e3)


@dataclass
class Explainer:
    session: Session
    suite: Suite
    loading: Loading
    findings: Sequence[Finding]

    @property
    def worst(self) -> tuple[Item, Finding]:
        """The clearest failure with the commonest symptom."""
        failed = [
            (i, f)
            for i, f in zip(self.suite.items, self.findings, strict=False)
            if f.verdict.is_fault
        ]
        symptoms = [finding.symptom for _, finding in failed]
        return max(failed, key=lambda p: (symptoms.count(p[1].symptom), p[1].certificate.excess))

    def cause(self) -> Cause:
        item, worst = self.worst
        if worst.w is None:
            cause = wording.of_error(worst, self.loading, self.session, self.suite.assignment)
            if cause.kind in ("exception", "wrong-shape") and (d := self._only_width(item, cause)):
                text = f"it has a hard-coded number of features: it is right only for {d}"
                return Cause(
                    "hard-coded-size", f"{text}; here {cause.text}", cause.place, cause.code
                )
            return cause
        diagnosis = self._diagnosis(worst)
        if diagnosis is None:
            return self.plainly()
        is_stopping = diagnosis.kind in STOPPING
        note = self.loading.first(*("stop", "count") * is_stopping, "definition")
        return wording.located(diagnosis.kind, wording.of_diagnosis(diagnosis), note, self.session)

    def plainly(self) -> Cause:
        """What can be said without another call."""
        worst = self.worst[1]
        if worst.w is None:
            return wording.of_error(worst, self.loading, self.session, self.suite.assignment)
        text = "its answers do not minimise the objective; check the update formula"
        if "lower objective" not in worst.certificate.reason:
            text = f"its answers are not allowed: {worst.certificate.reason}"
        return wording.located("not-optimal", text, self.loading.first("definition"), self.session)

    def hints(self, cause: Cause) -> list[Cause]:
        """Lines of the student's own that would account for this cause."""
        kinds = ["global"] * (cause.kind not in ("missing-global", "banned", "signature"))
        if cause.kind in (*STOPPING, "not-optimal", "timeout"):
            kinds += STOPPING_SLIPS
        notes = filter(None, map(self.loading.first, kinds))
        return [wording.from_note(note, self.session) for note in notes]

    def _diagnosis(self, worst: Finding) -> Diagnosis | None:
        examiner, family = self.session.examiner, self.suite.family
        alike = [f for f in self.findings if f.symptom == worst.symptom]
        if worst.verdict is Verdict.ERROR or worst.certificate.excess > 1e3:  # NaN, or as good as
            study = Study(examiner, family, alike[:SEVERAL])
            return self._own_step(study) or assuming_unit_columns(study) or DIVERGED
        if not any(f.w is not None and f.w.any() for f in self.findings):
            return on_probes(examiner, family, worst) or UNMOVED
        if len(alike) < SEVERAL:  # borderline passes are then the rest of the evidence
            examiner = Examiner(self.session, examiner.convention, examiner.accuracy / NEAR)
            stricter = (examiner.assess(f.trial, f.reply) for f in self.findings)
            alike = [f for f in stricter if f.symptom == worst.symptom]
            alike *= SEVERAL if len(alike) < SEVERAL else 1
        alike.sort(key=lambda f: (not np.any(f.w), -f.certificate.excess))
        study = Study(examiner, family, alike[:SEVERAL])
        found = self._own_step(study) or on_failures(examiner, family, alike)
        if found is None and study.confirms(IS_ZERO):
            return UNMOVED
        return found and self._refined(found, study)

    def _refined(self, found: Diagnosis, study: Study) -> Diagnosis:
        if found.kind == "wrong-intercept":  # on centred X, all such faults look alike
            finer = on_probes(self.session.examiner, study.family, study.wrong[0])
            return finer if finer and finer.kind.endswith("intercept") else found
        if found.kind == "zeros":  # but not on every instance
            return found._replace(
                kind="stops-early", text="it stops early, while w is still all zeros"
            )
        if found.kind == "absolute-tolerance":
            return found._replace(
                kind="stops-early", text=f"{wording.EARLY}; a tighter tolerance cures it"
            )
        # At an accuracy for coursework, an unfinished run can pass for extra shrinkage.
        return (found.kind in ("ridge", "another-level") and tighter_settings(study)) or found

    def _own_step(self, study: Study) -> Diagnosis | None:
        is_given = "step" in self.suite.assignment.named()
        if is_given or "step" not in self.session.describe().parameters:
            return None
        text = "its step size does not suit the data: it is right with the step 1/L, "
        text += "where L is the largest eigenvalue of the loss's Hessian"
        cure = study.right_with(settings={"step": True})
        return Diagnosis("step-size", text, cure) if study.confirms(cure) else None

    def _only_width(self, item: Item, cause: Cause) -> int | None:
        """A number of features, among those that the error mentions, at which it is right."""
        n, d = item.trial.problem.X.shape
        numbers = dict.fromkeys([*map(int, re.findall(r"\b[0-9]{1,3}\b", cause.text)), 2])
        for width in [k for k in numbers if 1 < k <= 200 and k not in (n, d)][:4]:
            trial = self.suite.small(item, max(n, 3 * width), width)
            if self.session.examiner.judge(trial).verdict is Verdict.HOLDS:
                return width
        return None
