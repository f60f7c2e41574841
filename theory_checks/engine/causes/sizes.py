"""The solver was written for data of one size."""

import numpy as np

from theory_checks.engine.causes.study import SEVERAL, Answer, Diagnosis, Study, cause


@cause(rank=35)
def fixed_feature_count(study: Study) -> Diagnosis | None:
    if study.nonzero < SEVERAL:
        return None
    count = 1 + max(int(np.nonzero(a.w)[0].max(initial=0)) for a in study.answers)

    def on_the_first(a: Answer) -> Answer:
        X = a.problem.X * (np.arange(a.problem.d) < count)
        return a._replace(problem=a.problem.replace(X=X))

    if not study.all_optimal(on_the_first):
        return None
    text = f"it has a hard-coded number of features: it uses only the first {count}"
    return Diagnosis("hard-coded-size", text)
