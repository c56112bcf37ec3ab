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
  fetch: fetch {g}
  a: guest A
  b: guest B
  c: guest C
  d: guest D
  e: guest E
  f: guest F
  g: guest G
  h: guest H
