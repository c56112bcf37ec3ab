# What `trust-planner demo hospital` plays. Its time is counted in the robot's steps.
pace: 10
speed: 2
block: [n2, ne2]  # a shut door that the robot does not know of
errands:
  # A reserve in the goal keeps the charger within reach for the next errand.
  - goal: (and (delivered insulin) (>= (battery) 12))
  - {goal: (delivered bloods), merge: true, after_step: 8}
  - {goal: (and (delivered kit) (>= (battery) 18)), after_step: 12}
  - {goal: (at dock), after_step: 14}
facts:
  - {add_facts: [(= (battery) 42)], after_step: 3}  # the gauge reads more than was reckoned
staff:  # all simulated; each sees the robot at these places
  porter: {places: [dock, s1, sw1, sterile]}
  pharmacist: {places: [nw1, pharmacy]}
  day-nurse: {places: [n2, ward2c, ne2, icu, mid2], until_step: 35}
  night-nurse: {places: [nw2, n2, mid2, e2, se2, theatre], after_step: 35}
