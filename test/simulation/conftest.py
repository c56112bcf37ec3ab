from trust_planner.ros.installed import missing_ros

if not missing_ros():
    from simulation.executor_kit import planner, stage  # noqa: F401
