# For nav2_kit.py, which fills in the words in capitals. Ranges, tolerances and rates are those of
# Nav2's own bring-up, but it is given longer for its own messages, since the computer may be busy.
lifecycle_manager:
  ros__parameters:
    autostart: true
    bond_timeout: 0.0
    node_names: [controller_server, planner_server, behavior_server, bt_navigator]
bt_navigator:
  ros__parameters:
    bt_loop_duration: 50
    default_server_timeout: 1000
    wait_for_service_timeout: 20000
    error_code_names: [compute_path_error_code, follow_path_error_code]
controller_server:
  ros__parameters:
    controller_frequency: 20.0
    costmap_update_timeout: 2.0
    failure_tolerance: 0.3
    controller_plugins: [FollowPath]
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: SPEED
      transform_tolerance: 0.5
planner_server:
  ros__parameters:
    costmap_update_timeout: 5.0
    expected_planner_frequency: 1.0
behavior_server:
  ros__parameters:
    behavior_plugins: [spin, backup, wait]
    spin: {plugin: "nav2_behaviors::Spin"}
    backup: {plugin: "nav2_behaviors::BackUp"}
    wait: {plugin: "nav2_behaviors::Wait"}
    transform_tolerance: 0.5
local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      rolling_window: true
      width: 3
      height: 3
      resolution: 0.05
      robot_radius: 0.22
      publish_frequency: 2.0
      always_send_full_costmap: true
      plugins: [obstacle_layer, inflation_layer]
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan: {topic: NAMESPACE/scan, data_type: LaserScan, clearing: true, max_obstacle_height: 2.0}
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.7
        cost_scaling_factor: 3.0
global_costmap:
  global_costmap:
    ros__parameters:
      update_frequency: 1.0
      robot_radius: 0.22
      track_unknown_space: true
      plugins: [static_layer, obstacle_layer, inflation_layer]
      static_layer: {plugin: "nav2_costmap_2d::StaticLayer", map_topic: NAMESPACE/map}
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan: {topic: NAMESPACE/scan, data_type: LaserScan, clearing: true, max_obstacle_height: 2.0}
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.7
        cost_scaling_factor: 3.0
