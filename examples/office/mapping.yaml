# Where the PDDL objects are, and what each action means. docs/executor.md has every key.
frame: map
places:  # x and y in metres. Both floors lie side by side here, and the lift is a corridor.
  mail: [8.2, 8.2]
  store: [11.6, 8.2]
  studio: [1.4, 4.8]
  landing: [4.8, 4.8]
  lobby: [8.2, 4.8]
  kitchen: [11.6, 4.8]
  lab: [15.0, 4.8]
  ramp: [4.8, 1.4]
  atrium: [8.2, 1.4]
routes:
  - between: [mail, lobby]
  - between: [mail, store]
  - between: [lobby, kitchen]
  - between: [kitchen, lab]
  - between: [lobby, atrium]
  - between: [lobby, landing]
  - between: [landing, studio]
  - between: [atrium, ramp]
  - between: [atrium, lab]
    via: [[15.0, 1.4]]
  - between: [store, lab]
    via: [[15.0, 8.2]]
  - between: [ramp, studio]
    via: [[1.4, 1.4]]
actions:
  drive:
    drive: {from: from, to: to}
    on_failure:
      drop_facts: ["(hall {from} {to})", "(hall {to} {from})"]
  pass-door:
    drive: {from: from, to: to}
    on_failure:
      drop_facts: ["(door {from} {to})", "(door {to} {from})"]
      news: The staff door between {from} and {to} is shut.
  ride-lift:
    drive: {from: from, to: to}
    on_failure:
      drop_facts: ["(lift {from} {to})", "(lift {to} {from})"]
      news: The lift is out of order.
  load:
    wait: 1.0
  unload:
    wait: 1.0

# Only simulators read this. They build a room at each place, and a corridor along each route.
world:
  start: lobby
  room_size: 2.2
  hazards:
    - {kind: water, at: [11.6, 4.7], radius: 0.6}
