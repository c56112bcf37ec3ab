domain: domain.pddl
problem: problem.pddl
features:
  needs_light:
    description: I cannot find my way in the dark.
    prior: 0.3
    unaware:
      - action: move
        drop_precondition: (over all (lit ?to))
  charges_first:
    description: My camera only works on a full battery.
    prior: 0.4
    unaware:
      - action: inspect
        drop_precondition: (at start (charged ?r))
phrases:
  move: drive to the {to}
  charge: charge
  inspect: inspect the {p}
