from trust_planner.ros.installed import missing_ros

if not missing_ros():
    from ros.executor.kit import planner, shift, stage  # noqa: F401
