"""The solver was written for data of one size."""

from dataclasses import replace

import numpy as np

from theory_checks.engine.causes.study import Answer, Diagnosis, Study, cause
from theory_checks.engine.trial import Finding


@cause(rank=35)
def fixed_feature_count(study: Study) -> Diagnosis | None:
    count = 1 + max(int(np.nonzero(a.w)[0].max(initial=0)) for a in study.answers)

    def on_the_first(a: Answer) -> Answer:
        X = a.problem.X * (np.arange(a.problem.d) < count)
        return a._replace(problem=a.problem.replace(X=X))

    def still_unused(finding: Finding) -> bool:
        """With the columns reversed, the ones that it used come last."""
        problem = finding.problem.replace(X=finding.problem.X[:, ::-1])
        w = study.examiner.judge(replace(finding.trial, problem=problem)).w
        return w is not None and not w[count:].any()

    if not (study.all_optimal(on_the_first) and all(map(still_unused, study.wrong))):
        return None
    text = f"it has a hard-coded number of features: it uses only the first {count}"
    return Diagnosis("hard-coded-size", text)
