"""How watching a step moves a belief."""

from trust_planner.scenario.belief import Floats


def after_watching(
    weights: Floats,
    likelihood: Floats,
    applicable: int,
    adoption: float,
    openness: float,
    noise: float,
) -> Floats:
    """Eq. 11: the weights after a step with L(m, s, a) = likelihood, one of |A| = applicable.

    Plain numpy, so that the search can compile this very function.
    """
    evidence = (1 - noise) * likelihood + noise / applicable
    fit = ((1 - openness) * weights + openness / len(weights)) * evidence
    total = fit.sum()
    if total == 0:
        fit, total = evidence, evidence.sum()
    if total == 0:
        return weights.copy()
    moved: Floats = (1 - adoption) * weights + adoption * (fit / total)
    return moved
