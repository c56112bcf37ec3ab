# An invented care home on two floors.
domain: domain.pddl
problem: problem.pddl
moves: [drive, ride-lift, take-stairs]
cost_unit: seconds
posts:
  front-desk: {sees: [se0, reception]}
  kitchen-staff: {sees: [n0, kitchen]}
  laundry-staff: {sees: [sw0, laundry]}
  medicine-nurse: {sees: [s0, medroom], staff: true, priors: {door_code: 0.9}}
  nurses: {sees: [s1, station], staff: true}
  lounge-residents: {sees: [w1, lounge, lift1]}
  unit-staff: {sees: [ne1, unit], staff: true}
public: [towels, lunch, tea, post]
private: [medroom, door_code]
errands:  # trust-planner errand add deliver --item ITEM --to PLACE
  deliver:
    parameters:
      item: {type: item, new: true}
      from: {type: place, default: reception}
      to: place
    add_facts: ["(item-at {item} {from})", "(for {item} {to})"]
    goal: (delivered {item})
  go:
    parameters: {to: place}
    goal: (at {to})
features:
  no_stairs:
    description: I cannot take the stairs.
    prior: 0.7
    unaware:
    - add_fact: (legs)
  mealtimes:
    description: I stay out of the dining room during meals.
    prior: 0.2
    unaware:
    - action: drive
      drop_precondition: (not (mealtime ?to))
  wet:
    description: I do not drive on wet floors.
    prior: 0.3
    unaware:
    - action: drive
      drop_precondition: (not (wet ?to))
  chapel:
    description: I stay out of the chapel.
    prior: 0.4
    unaware:
    - action: drive
      drop_precondition: (not (quiet ?to))
  indoors:
    description: I cannot go outside.
    prior: 0.3
    unaware:
    - action: drive
      drop_precondition: (not (outdoors ?to))
  rug:
    description: My wheels catch on the rug in the lounge.
    prior: 0.1
    unaware:
    - action: drive
      drop_precondition: (not (rug ?to))
  bed_lift:
    description: I leave the bed lift free.
    prior: 0.2
    unaware:
    - action: ride-lift
      drop_precondition: (not (bed-lift ?from))
  two_items:
    description: I can carry only two things.
    prior: 0.3
    unaware:
    - action: load
      drop_precondition: (< (on-board) 2)
  door_code:
    description: I can open the coded doors.
    prior: 0.4
    unaware:
    - drop_fact: (has-code)
  rides_lift:
    description: I can take the lift by myself.
    prior: 0.6
    unaware:
    - action: ride-lift
      remove: true
  slow_lift:
    description: The lift takes me over a minute.
    prior: 0.3
    unaware:
    - action: ride-lift
      cost: 25
  ramp:
    description: I can climb the ramp.
    prior: 0.6
    unaware:
    - action: drive
      add_precondition: (not (ramp ?to))
  battery:
    description: My battery runs down as I drive.
    prior: 0.6
    unaware:
    - action: drive
      drop_effect: (decrease (battery) (* 0.02 (secs ?from ?to)))
  slow_charge:
    description: Charging takes me twenty minutes.
    prior: 0.3
    unaware:
    - action: recharge
      cost: 120
phrases:
  drive: drive to {to}
  ride-lift: take the lift
  take-stairs: take the stairs
  load: pick up {i}
  hand-over: hand over {i}
  recharge: recharge
  item: a delivery
  place: another room
  sw0: the laundry corner downstairs
  s0: the south corridor downstairs
  se0: the garden corner downstairs
  e0: the east corridor downstairs
  ne0: the aviary corner downstairs
  n0: the north corridor downstairs
  nw0: the piano corner downstairs
  w0: the west corridor downstairs
  lift0: the west lift downstairs
  liftb0: the east lift downstairs
  bedlift0: the bed lift downstairs
  stairs0: the stairs downstairs
  sw1: the laundry corner upstairs
  s1: the south corridor upstairs
  se1: the garden corner upstairs
  e1: the east corridor upstairs
  ne1: the aviary corner upstairs
  n1: the north corridor upstairs
  nw1: the piano corner upstairs
  w1: the west corridor upstairs
  lift1: the west lift upstairs
  liftb1: the east lift upstairs
  bedlift1: the bed lift upstairs
  stairs1: the stairs upstairs
  dining: the dining room
  garden: the courtyard
  lounge: the lounge
  chapel: the chapel
  dock: my charger
  laundry: the laundry
  kitchen: the kitchen
  medroom: the medicine room
  reception: reception
  station: the nurses' station
  unit: the dementia unit
  r01: room 01
  r02: room 02
  r03: room 03
  r04: room 04
  r11: room 11
  r12: room 12
  r13: room 13
  r14: room 14
  r15: room 15
  r16: room 16
  r17: room 17
  r18: room 18
  morphine: the morphine for room 12
  insulin: the insulin for room 02
  haldol: the haloperidol for room 17
  pads: the incontinence pads for room 14
  towels: the towels
  lunch: the lunch tray
  tea: the tea
  post: the post
  sample: the urine sample
  oxygen: the oxygen bottle
