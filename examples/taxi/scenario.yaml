domain: domain.pddl
problem: problem.pddl
features:
  heavy_traffic:
    description: The traffic is heavy, so every block that I drive is dear.
    prior: 0.1
    unaware:
      - set_value: (= (block-price) 0.5)
phrases:
  drive: drive to {to}
  fetch: fetch guest {g}
