# Where the PDDL objects are, and what each action means. docs/executor.md has every key.
frame: map
places:  # x and y in metres
  entrance: [1.5, 1.5]
  room-c: [6.1, 1.5]
  room-a: [9.9, 1.5]
  room-b: [13.5, 1.5]
  room-d: [6.1, 4.9]
routes:
  - between: [entrance, room-c]
  - between: [room-c, room-d]
  - between: [room-c, room-a]
  - between: [room-a, room-b]
  - between: [entrance, room-d]
    via: [[1.5, 7.5], [6.1, 7.5]]
  - between: [room-d, room-b]
    via: [[13.5, 4.9]]
actions:
  move:
    drive: {from: from, to: to}
    time_limit: 120
    on_failure:
      drop_facts: ["(corridor {from} {to})", "(corridor {to} {from})"]
  collect:
    wait: 1.0

# Only simulators read this. They build a room at each place, and a corridor along each route.
world:
  start: entrance
  hazards:
    - {kind: fire, at: [3.2, 5.9], radius: 0.8}
    - {kind: fire, at: [8.0, 2.95], radius: 0.55}
