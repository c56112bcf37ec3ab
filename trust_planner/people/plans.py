"""A plan that has been handed out, and how far the robot has come in it."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce

from trust_planner.scenario.legs import Stop, parts_of
from trust_planner.scenario.pddl.syntax import action_text, atom_of
from trust_planner.world.route import PlannedRoute, State, Transition

AT_GOAL = "it reached its goal"
ONLY_A_WORLD = "it only holds a world"


@dataclass(frozen=True, eq=False)
class FollowedPlan:
    id: str
    person: str
    route: PlannedRoute
    done: tuple[Transition, ...] = ()
    stamps: tuple[int, ...] = (0,)
    """A time before which no step can lie, then that of each step done. They never fall."""
    closed: str = ""
    """Why it takes no more steps."""
    guessed: tuple[int, ...] = ()
    """The steps that were never reported, and count as done as planned."""

    @property
    def people(self) -> tuple[str, ...]:
        return (self.person,) if self.route.people is None else self.route.people

    @property
    def phase(self) -> str:
        if self.closed:
            return "closed"
        if not self.done:
            return "waiting"
        return "done" if self.done == self.route.transitions else "started"

    @cached_property
    def state(self) -> State:
        return _after(self.route.start, self.done)

    @cached_property
    def on_route(self) -> bool:
        """Whether the robot stands where the plan meant it to after this many steps."""
        meant = self.route.transitions[: len(self.done)]
        return self.done == meant or self.state == _after(self.route.start, meant)

    def at_step(self, step: int) -> tuple[State, str] | None:
        """The state before a step and its action: as done, or else as planned."""
        if step <= len(self.done):
            return _after(self.route.start, self.done[: step - 1]), self.done[step - 1].action
        if step > len(self.route.transitions):
            return None
        before = self.done if step == len(self.done) + 1 else self.route.transitions[: step - 1]
        return _after(self.route.start, before), self.route.transitions[step - 1].action

    def watchers_of(self, step: int, action: str) -> tuple[str, ...]:
        """Those who see a step whose report names nobody. An empty action is the plan's own."""
        site = self.route.site
        if site is None:
            return self.people
        if not action.strip():
            at_step = self.at_step(step)
            if at_step is None:
                return self.people
            _, action = at_step
        followers = [person for person in self.people if person not in site.posts]
        return (*followers, *site.posts_seeing(atom_of(action_text(action))[1:]))

    def stop_at(self, step: int) -> Stop | None:
        """Where people take the robot to be going. None if they know the whole errand.

        It is empty for a step that is not a move.
        """
        site = self.route.site
        at_step = self.at_step(step)
        if site is None or at_step is None:
            return None
        state, action = at_step
        if not site.is_move(action):
            return frozenset()
        planned = self.route.stops[step - 1] if step <= len(self.route.stops) else frozenset()
        if planned or step > len(self.done):
            return planned
        # A move that the plan has no leg for is a leg of its own.
        (leg,) = parts_of(site, [action], [state, self.done[step - 1].applied_to(state)])
        return leg.stop

    def advanced(self, transition: Transition, stamp: int, guessed: bool) -> "FollowedPlan":
        return replace(
            self,
            done=(*self.done, transition),
            stamps=(*self.stamps, max(stamp, self.stamps[-1])),
            closed=self.closed or (AT_GOAL if transition.reaches_goal else ""),
            guessed=(*self.guessed, len(self.done) + 1) if guessed else self.guessed,
        )

    def before(self, step: int) -> "FollowedPlan":
        """As it stood before that step was done."""
        return replace(
            self,
            done=self.done[: step - 1],
            stamps=self.stamps[:step],
            closed="" if self.closed == AT_GOAL else self.closed,
            guessed=tuple(number for number in self.guessed if number < step),
        )


def _after(start: State, transitions: tuple[Transition, ...]) -> State:
    return reduce(lambda state, transition: transition.applied_to(state), transitions, start)
