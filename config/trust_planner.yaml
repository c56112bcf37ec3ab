# Every parameter of the node, at its default. Copy this file and pass it as params_file.
/**:
  ros__parameters:
    # scenarios: [/path/to/office/scenario.yaml]
    # policies: [/path/to/map_policy.yaml]
    # store: /path/to/people.sqlite
    time_limit: 30.0
    backend: auto
    workers: 3
    memory_limit: 4096
    plan_idle_time: 3600.0
    step_wait: 3.0
    autostart: true
    open_to_network: false
