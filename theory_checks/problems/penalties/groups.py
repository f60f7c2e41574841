from theory_checks.problems.penalties.l1 import L1


class Groups(L1):
    kind = "groups"
