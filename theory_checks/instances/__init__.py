"""Problems to try a solver on: a small spec of traits, and the arrays built from it."""

from theory_checks.instances.build import Instance, build, corpus
from theory_checks.instances.family import Family
from theory_checks.instances.spec import Spec, draw_spec
from theory_checks.instances.suites import SUITES, Suite

__all__ = ["SUITES", "Family", "Instance", "Spec", "Suite", "build", "corpus", "draw_spec"]
