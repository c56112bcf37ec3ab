# The care home in Dutch. No native speaker has checked it.
domain: domain.pddl
problem: problem.pddl
language: nl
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
    description: Ik kan geen trap lopen.
    prior: 0.7
    unaware:
    - add_fact: (legs)
  mealtimes:
    description: Tijdens het eten kom ik niet in de eetzaal.
    prior: 0.2
    unaware:
    - action: drive
      drop_precondition: (not (mealtime ?to))
  wet:
    description: Ik rijd niet over natte vloeren.
    prior: 0.3
    unaware:
    - action: drive
      drop_precondition: (not (wet ?to))
  chapel:
    description: Ik kom niet in de kapel.
    prior: 0.4
    unaware:
    - action: drive
      drop_precondition: (not (quiet ?to))
  indoors:
    description: Ik kan niet naar buiten.
    prior: 0.3
    unaware:
    - action: drive
      drop_precondition: (not (outdoors ?to))
  rug:
    description: Mijn wielen haken in het kleed.
    prior: 0.1
    unaware:
    - action: drive
      drop_precondition: (not (rug ?to))
  bed_lift:
    description: Ik laat de beddenlift vrij.
    prior: 0.2
    unaware:
    - action: ride-lift
      drop_precondition: (not (bed-lift ?from))
  two_items:
    description: Ik kan maar twee dingen dragen.
    prior: 0.3
    unaware:
    - action: load
      drop_precondition: (< (on-board) 2)
  door_code:
    description: Ik kan de codedeuren openen.
    prior: 0.4
    unaware:
    - drop_fact: (has-code)
  rides_lift:
    description: Ik kan zelf met de lift.
    prior: 0.6
    unaware:
    - action: ride-lift
      remove: true
  slow_lift:
    description: De lift kost mij ruim een minuut.
    prior: 0.3
    unaware:
    - action: ride-lift
      cost: 25
  ramp:
    description: Ik kan de helling op.
    prior: 0.6
    unaware:
    - action: drive
      add_precondition: (not (ramp ?to))
  battery:
    description: Mijn accu loopt leeg.
    prior: 0.6
    unaware:
    - action: drive
      drop_effect: (decrease (battery) (* 0.02 (secs ?from ?to)))
  slow_charge:
    description: Opladen duurt twintig minuten.
    prior: 0.3
    unaware:
    - action: recharge
      cost: 120
phrases:
  drive: naar {to} rijden
  ride-lift: de lift nemen
  take-stairs: de trap nemen
  load: '{i} ophalen'
  hand-over: '{i} afgeven'
  recharge: opladen
  item: een bestelling
  place: een andere kamer
  sw0: de washoek beneden
  s0: de zuidgang beneden
  se0: de tuinhoek beneden
  e0: de oostgang beneden
  ne0: de volierehoek beneden
  n0: de noordgang beneden
  nw0: de pianohoek beneden
  w0: de westgang beneden
  lift0: de westlift beneden
  liftb0: de oostlift beneden
  bedlift0: de beddenlift beneden
  stairs0: de trap beneden
  sw1: de washoek boven
  s1: de zuidgang boven
  se1: de tuinhoek boven
  e1: de oostgang boven
  ne1: de volierehoek boven
  n1: de noordgang boven
  nw1: de pianohoek boven
  w1: de westgang boven
  lift1: de westlift boven
  liftb1: de oostlift boven
  bedlift1: de beddenlift boven
  stairs1: de trap boven
  dining: de eetzaal
  garden: de binnentuin
  lounge: de huiskamer
  chapel: de kapel
  dock: mijn lader
  laundry: de wasserij
  kitchen: de keuken
  medroom: de medicijnkamer
  reception: de receptie
  station: de zusterpost
  unit: de gesloten afdeling
  r01: kamer 01
  r02: kamer 02
  r03: kamer 03
  r04: kamer 04
  r11: kamer 11
  r12: kamer 12
  r13: kamer 13
  r14: kamer 14
  r15: kamer 15
  r16: kamer 16
  r17: kamer 17
  r18: kamer 18
  morphine: de morfine voor kamer 12
  insulin: de insuline voor kamer 02
  haldol: de haloperidol voor kamer 17
  pads: het incontinentiemateriaal voor kamer 14
  towels: de handdoeken
  lunch: het lunchblad
  tea: de thee
  post: de post
  sample: het urinemonster
  oxygen: de zuurstoffles
