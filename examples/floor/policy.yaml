# Five offices, a corridor and a store. The robot drives to its dock in the store.
map: map.yaml
keepout: keepout.yaml
goals:
  - [18.5, 6.0]        # x and y in the map frame
robot_radius: 0.22     # metres
slip: 0.15             # how far the robot strays from its line: one standard deviation, in metres
collision_penalty: 20  # a collision is as bad as this many metres of driving
