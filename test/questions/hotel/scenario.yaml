# An invented hotel, whose PDDL is in another style than that of the examples.
domain: domain.pddl
problem: problem.pddl
moves: [roll, take_elevator, climb_stairs]
cost_unit: seconds
public: [sandwich, towels]
private: [office]
errands:
  deliver:
    parameters:
      item: {type: cargo, new: true}
      from: {type: location, default: desk}
      to: location
    add_facts: ["(cargo_at {item} {from})"]
    goal: (cargo_at {item} {to})
features:
  no_stairs:
    description: I cannot climb stairs.
    prior: 0.5
    unaware:
      - add_fact: (climber jeeves)
  closed_rooms:
    description: I stay out of rooms that are closed for an event.
    prior: 0.3
    unaware:
      - action: roll
        drop_precondition: (not (closed ?b))
phrases:
  roll: go to {b}
  take_elevator: take the elevator to {b}
  climb_stairs: take the stairs to {b}
  pick_up: pick up {c}
  drop_off: drop off {c} at {l}
  recharge: charge my battery
  closed: "{l} is closed"
  not elevator_ok: the elevator is out of order
  jeeves: Jeeves
  lobby: the lobby
  desk: the front desk
  office: the back office
  bay: the charging bay
  ballroom: the ballroom
  terrace: the terrace
  kitchen: the kitchen
  landing: the first floor landing
  room101: room 101
  room102: room 102
  room103: room 103
  sandwich: the club sandwich
  towels: the towels
  passport: Mr Okafor's passport
