# Written for the tests. A pixel of the ground floor is 0.1 m. The upper floor's drawing is turned
# by a quarter, and has pixels of 0.05 m.
name: clinic
coordinate_system: reference_image
levels:
  ground:
    elevation: 0
    measurements:
      - [0, 1, {distance: [3, 10]}]
    fiducials:
      - [0, 0, west]
      - [200, 0, east]
    vertices:
      - [0, 0, 0, dock, {is_charger: [4, true]}]
      - [100, 0, 0, hall]
      - [200, 0, 0, ""]
      - [0, 100, 0, Ward_A]
      - [100, 100, 0, "no"]
      - [150, -30, 0, ""]
      - [150, -10, 0, ""]
      - [150, 10, 0, ""]
      - [150, 130, 0, ""]
      - [50, 50, 0, cleaners_corner]
    lanes:
      - [0, 1, {bidirectional: [4, true], graph_idx: [2, 0]}]
      - [1, 2, {bidirectional: [4, true], graph_idx: [2, 0]}]
      - [1, 4, {bidirectional: [4, true], graph_idx: [2, 0]}]
      - [4, 3, {bidirectional: [4, true], graph_idx: [2, 0]}]
      - [3, 0, {bidirectional: [4, false], graph_idx: [2, 0]}]
      - [0, 9, {bidirectional: [4, true], graph_idx: [2, 1]}]
      - [9, 4, {bidirectional: [4, true], graph_idx: [2, 1]}]
    walls:
      - [5, 6, {}]
      - [7, 8, {}]
    doors:
      - [6, 7, {name: [1, lift_lobby]}]
  upper:
    elevation: 4
    fiducials:
      - [500, 100, west]
      - [500, 500, east]
    vertices:
      - [500, 500, 0, ""]
      - [300, 500, 0, theatre]
      - [500, 300, 0, hall]
    lanes:
      - [0, 1, {bidirectional: [4, true], graph_idx: [2, 0]}]
      - [0, 2, {bidirectional: [4, true], graph_idx: [2, 0]}]
lifts:
  main:
    x: 200
    y: 0
    yaw: 0
    width: 2
    depth: 2
    reference_floor_name: ground
    level_doors: {ground: [front], upper: [front]}
