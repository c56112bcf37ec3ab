"""The simulated person's node."""

from collections.abc import Sequence
from dataclasses import dataclass

from trust_planner import msg
from trust_planner.planning.planner import warm_up
from trust_planner.ros.demo.feedback import Audience
from trust_planner.ros.runtime import STORY, living, parameter, read_parameters
from trust_planner.scenario.load import load_scenario
from trust_planner.simulation.demo_spec import SIMULATED_PERSON
from trust_planner.simulation.person import SimulatedPerson

_LIKELIEST = ("the likeliest picture",)


@dataclass(frozen=True)
class PersonOptions:
    person: str = parameter(SIMULATED_PERSON, "Their id.")
    knows: tuple[str, ...] = parameter(_LIKELIEST, "Features that they know; [''] for none.")
    feedback: bool = parameter(True, "Send feedback when surprised.")


def run(scenario_file: str, ros_arguments: Sequence[str]) -> None:
    warm_up()
    with living("person", ros_arguments) as life:
        options = read_parameters(life.node, PersonOptions)
        knows = None if options.knows == _LIKELIEST else options.knows
        person = SimulatedPerson(load_scenario(scenario_file), options.person, knows)
        audience = Audience(life)
        # This publisher comes last: an executor takes it for the sign that they are watching.
        thoughts = life.node.create_publisher(msg.Progress, "~/thoughts", STORY)
        while life.until(lambda: audience.progress):
            progress = audience.progress.popleft()
            if reaction := person.watch(progress):
                about = {
                    "stamp": progress.stamp,
                    "plan_id": progress.plan_id,
                    "step": progress.step,
                }
                thoughts.publish(msg.Progress(kind="thought", text=reaction.thought, **about))
                life.node.get_logger().info(f"The simulated person: {reaction.thought}")
                if reaction.feedback and options.feedback:
                    audience.send(reaction.feedback)
            if progress.kind == "paused":
                audience.resume()
