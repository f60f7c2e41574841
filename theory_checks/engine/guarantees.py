def lost_guarantee(findings, accuracy):
    return ""


def claim_results(family, tallies, accuracy):
    return []
