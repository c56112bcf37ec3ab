"""The executor's parameters."""

from dataclasses import dataclass

from trust_planner.planning.choices import STRATEGIES
from trust_planner.ros.parameters import parameter

DRIVERS = ("nav2", "odometry", "turtlesim", "none")


@dataclass(frozen=True)
class PlanningOptions:
    """Of any node that plans for people, and reports to the trust_planner node."""

    planner: str = parameter("trust_planner", "The name of the trust_planner node.")
    strategy: str = parameter("spoken", "What the plan is chosen for.", STRATEGIES)
    max_statements: int = parameter(0, "Features to tell in a plan; 0: any if spoken.", (0, 64))
    soft_limit: float = parameter(1.0, "Seconds after which a scored plan will do.", (0, 3600))
    person: str = parameter("default", "Whose plans they are; watching, unless others are named.")
    people: tuple[str, ...] = parameter((), "Who is watching; by default the person.")
    people_topic: str = parameter("", "A topic that says who is watching, in place of people.")
    people_type: str = parameter("hri_msgs/msg/IdsList", "Or std_msgs/msg/String, with commas.")
    speak: bool = parameter(True, "Say reasons, news and corrections.")
    voice: str = parameter("", "A synthesiser: /skill/say, /tts_engine/tts or sound_play.")
    speech_topic: str = parameter("", "Recognised speech to answer, or REP 155's tracked voices.")
    speech_type: str = parameter("hri_msgs/msg/LiveSpeech", "Or std_msgs/msg/String.")
    wake_word: str = parameter("", "If set, only speech with this word is answered.")
    patience: float = parameter(300.0, "Seconds to wait for a node or for poses.", (0.1, 86400))


@dataclass(frozen=True)
class ExecutorOptions(PlanningOptions):
    mapping: str = parameter("", "The mapping file; by default mapping.yaml beside the scenario.")
    goals: tuple[str, ...] = parameter((), "Further errands, as PDDL goals, done in turn.")
    max_retries: int = parameter(3, "Failed steps in a row after which it plans again.", (0, 1000))
    max_replans: int = parameter(50, "New plans in one errand.", (0, 100_000))
    study_plan: str = parameter("", "A saved plan, to play with pauses and without reasons.")
    pause: float = parameter(0.0, "Seconds of a study's pauses; 0: until ~/resume.", (0, 86400))
    driver: str = parameter("nav2", "What drives: Nav2, or cmd_vel from these poses.", DRIVERS)
    base_frame: str = parameter("base_link", "The robot's frame in tf.")
    place_tolerance: float = parameter(1.0, "Metres within which it is at a place.", (0.05, 1000))
    route_tolerance: float = parameter(1.5, "Metres that Nav2 may stray; 0: any.", (0, 1000))
    rehearse: bool = parameter(False, "Wait a second in place of each service or action.")
    stamped: bool = parameter(False, "Prefer TwistStamped, where both types have listeners.")
    speed: float = parameter(0.8, "The top speed by cmd_vel, in m/s.", (0.01, 2))
    turn_rate: float = parameter(1.5, "The top turn rate by cmd_vel, in rad/s.", (0.05, 6))
    pose_timeout: float = parameter(0.5, "Seconds after which a pose is stale.", (0.01, 60))
    stuck_time: float = parameter(3.0, "Seconds without headway that fail a move.", (0.1, 600))
    wait_for: tuple[str, ...] = parameter((), "Topics that need a publisher before it starts.")
    stay: bool = parameter(False, "Keep running after the errand, for late subscribers.")
    take_errands: bool = parameter(False, "Wait for errands, and do not run the problem's own.")
    state_file: str = parameter("", "The journal of take_errands; by default under ROS_HOME.")
    retry_wait: float = parameter(2.0, "Seconds before a failed step is tried again.", (0, 86400))
    fleet: str = parameter("", "Robots of one fleet share facts; by default the scenario's name.")
    shared_facts: tuple[str, ...] = parameter((), "Further predicates that a fleet shares.")
    own_facts: tuple[str, ...] = parameter((), "Predicates of places that are this robot's own.")
    battery_topic: str = parameter("", "A topic of sensor_msgs/BatteryState.")
    battery_term: str = parameter("(battery)", "The PDDL number that it sets.")
    battery_full: float = parameter(100.0, "That number's value when full.", (1e-9, 1e12))
    battery_scale: float = parameter(0.0, "The reading when full; 0: 1 or 100.", (0, 1e6))
