# What `trust-planner demo care-home` plays: a day that is drawn from a seed.
hours: 8
seed: 1
errands_an_hour: 6
visitors: 0.25  # the share of stops at which a new visitor stands
failures: {ride-lift: 0.15}
errands:  # the reserve keeps the charger within reach for the next errand
  - (and (delivered morphine) (>= (battery) 20))
  - (and (delivered insulin) (>= (battery) 20))
  - (and (delivered haldol) (>= (battery) 20))
  - (and (delivered pads) (>= (battery) 20))
  - (and (delivered towels) (>= (battery) 20))
  - (and (delivered lunch) (>= (battery) 20))
  - (and (delivered tea) (>= (battery) 20))
  - (and (delivered post) (>= (battery) 20))
  - (and (delivered sample) (>= (battery) 20))
  - (and (delivered oxygen) (>= (battery) 20))
