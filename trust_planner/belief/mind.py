"""All that one person may know about one domain, over every feature that they have met."""

from dataclasses import dataclass

from trust_planner.belief.belief import Belief
from trust_planner.belief.by_model import ByModel


@dataclass(frozen=True)
class Mind:
    """Scenarios of one domain may have different features. Those that an event's scenario lacks
    lie dormant, and keep their chances until a scenario has them again."""

    parts: tuple[ByModel, ...] = ()

    def belief(self, prior: Belief) -> Belief:
        """The belief over the prior's features. Those never met are as in the prior."""
        parts = (part.summed_to(prior.features) for part in self._meeting(prior).parts)
        return Belief.of_parts(prior.features, parts)

    def believing(self, belief: Belief) -> "Mind":
        """This mind with a new belief over some features, and the rest dormant."""
        dormant = [name for name in self._whole.features if name not in belief.features]
        kept = (part.summed_to(dormant) for part in self.parts if dormant)
        return Mind((*(part for part in kept if part.features), *belief.parts))

    def answered(self, prior: Belief, feature: str, knows: bool, slip: float) -> "Mind":
        return Mind(self._meeting(prior).answered(feature, knows, slip).parts)

    @property
    def knows(self) -> dict[str, float]:
        """The chance of every feature, dormant ones too."""
        return self._whole.knows

    @property
    def _whole(self) -> Belief:
        return Belief.of_parts((name for part in self.parts for name in part.features), self.parts)

    def _meeting(self, prior: Belief) -> Belief:
        met = self._whole.features
        new = [name for name in prior.features if name not in met]
        more = (part.summed_to(new) for part in prior.parts if new)
        return Belief.of_parts((*met, *new), (*self.parts, *more))
