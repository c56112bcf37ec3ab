# What `trust-planner demo hospital --shift day.yaml` plays: a day that is drawn from a seed.
hours: 8
seed: 1
errands_an_hour: 6
visitors: 0.25  # the share of stops at which a new visitor stands
failures: {ride-lift: 0.15}
durations: {ride-lift: 45, load: 10, hand-over: 10, recharge: 600}
errands:  # the reserve keeps the charger within reach for the next errand
  - (and (delivered insulin) (>= (battery) 25))
  - (and (delivered bloods) (>= (battery) 25))
  - (and (delivered linen) (>= (battery) 25))
  - (and (delivered meal) (>= (battery) 25))
  - (and (delivered kit) (>= (battery) 25))
