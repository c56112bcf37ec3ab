# Three floors of one plan. docs/executor.md has every key.
places:
  nw1: {at: [6.10, 28.05], floor: 1}
  n1: {at: [27.80, 28.78], floor: 1}
  ne1: {at: [50.30, 28.06], floor: 1}
  e1: {at: [50.46, 17.75], floor: 1}
  se1: {at: [49.49, 7.98], floor: 1}
  s1: {at: [28.00, 7.27], floor: 1}
  sw1: {at: [5.99, 7.75], floor: 1}
  w1: {at: [5.56, 18.17], floor: 1}
  mid1: {at: [27.96, 18.07], floor: 1}
  lifta1: {at: [1.96, 18.00], floor: 1}
  liftb1: {at: [54.56, 18.00], floor: 1}
  pharmacy: {at: [5.99, 33.33], floor: 1}
  lab: {at: [24.09, 33.39], floor: 1}
  stores: {at: [31.75, 33.22], floor: 1}
  kitchen: {at: [49.99, 33.21], floor: 1}
  laundry: {at: [49.50, 2.57], floor: 1}
  mailroom: {at: [24.64, 2.78], floor: 1}
  dock: {at: [31.90, 1.75], floor: 1}
  sterile: {at: [6.00, 3.10], floor: 1}
  reception: {at: [31.95, 21.46], floor: 1}
  nw2: {at: [6.10, 28.05], floor: 2}
  n2: {at: [27.80, 28.78], floor: 2}
  ne2: {at: [50.30, 28.06], floor: 2}
  e2: {at: [50.46, 17.75], floor: 2}
  se2: {at: [49.49, 7.98], floor: 2}
  s2: {at: [28.00, 7.27], floor: 2}
  sw2: {at: [5.99, 7.75], floor: 2}
  w2: {at: [5.56, 18.17], floor: 2}
  mid2: {at: [27.96, 18.07], floor: 2}
  lifta2: {at: [1.96, 18.00], floor: 2}
  liftb2: {at: [54.56, 18.00], floor: 2}
  ward2a: {at: [5.99, 33.33], floor: 2}
  ward2b: {at: [24.09, 33.39], floor: 2}
  ward2c: {at: [31.75, 33.22], floor: 2}
  icu: {at: [49.99, 33.21], floor: 2}
  theatre: {at: [49.50, 2.57], floor: 2}
  mri: {at: [24.64, 2.78], floor: 2}
  utility2: {at: [31.90, 1.75], floor: 2}
  staff2: {at: [6.00, 3.10], floor: 2}
  station2: {at: [31.95, 21.46], floor: 2}
  nw3: {at: [6.10, 28.05], floor: 3}
  n3: {at: [27.80, 28.78], floor: 3}
  ne3: {at: [50.30, 28.06], floor: 3}
  e3: {at: [50.46, 17.75], floor: 3}
  se3: {at: [49.49, 7.98], floor: 3}
  s3: {at: [28.00, 7.27], floor: 3}
  sw3: {at: [5.99, 7.75], floor: 3}
  w3: {at: [5.56, 18.17], floor: 3}
  mid3: {at: [27.96, 18.07], floor: 3}
  lifta3: {at: [1.96, 18.00], floor: 3}
  liftb3: {at: [54.56, 18.00], floor: 3}
  ward3a: {at: [5.99, 33.33], floor: 3}
  ward3b: {at: [24.09, 33.39], floor: 3}
  ward3c: {at: [31.75, 33.22], floor: 3}
  maternity: {at: [49.99, 33.21], floor: 3}
  isolation: {at: [49.50, 2.57], floor: 3}
  dialysis: {at: [24.64, 2.78], floor: 3}
  utility3: {at: [31.90, 1.75], floor: 3}
  staff3: {at: [6.00, 3.10], floor: 3}
  station3: {at: [31.95, 21.46], floor: 3}
routes:
  - between: [nw1, n1]
  - between: [n1, ne1]
  - between: [ne1, e1]
  - between: [e1, se1]
  - between: [se1, s1]
  - between: [s1, sw1]
  - between: [sw1, w1]
  - between: [w1, nw1]
  - between: [w1, mid1]
  - between: [mid1, e1]
  - between: [n1, mid1]
  - between: [mid1, s1]
  - between: [w1, lifta1]
  - between: [e1, liftb1]
  - between: [pharmacy, nw1]
  - between: [lab, n1]
  - between: [stores, n1]
  - between: [kitchen, ne1]
  - between: [laundry, se1]
  - between: [mailroom, s1]
  - between: [dock, s1]
  - between: [sterile, sw1]
  - between: [reception, mid1]
  - between: [nw2, n2]
  - between: [n2, ne2]
  - between: [ne2, e2]
  - between: [e2, se2]
  - between: [se2, s2]
  - between: [s2, sw2]
  - between: [sw2, w2]
  - between: [w2, nw2]
  - between: [w2, mid2]
  - between: [mid2, e2]
  - between: [n2, mid2]
  - between: [mid2, s2]
  - between: [w2, lifta2]
  - between: [e2, liftb2]
  - between: [ward2a, nw2]
  - between: [ward2b, n2]
  - between: [ward2c, n2]
  - between: [icu, ne2]
  - between: [theatre, se2]
  - between: [mri, s2]
  - between: [utility2, s2]
  - between: [staff2, sw2]
  - between: [station2, mid2]
  - between: [nw3, n3]
  - between: [n3, ne3]
  - between: [ne3, e3]
  - between: [e3, se3]
  - between: [se3, s3]
  - between: [s3, sw3]
  - between: [sw3, w3]
  - between: [w3, nw3]
  - between: [w3, mid3]
  - between: [mid3, e3]
  - between: [n3, mid3]
  - between: [mid3, s3]
  - between: [w3, lifta3]
  - between: [e3, liftb3]
  - between: [ward3a, nw3]
  - between: [ward3b, n3]
  - between: [ward3c, n3]
  - between: [maternity, ne3]
  - between: [isolation, se3]
  - between: [dialysis, s3]
  - between: [utility3, s3]
  - between: [staff3, sw3]
  - between: [station3, mid3]
actions:
  drive:
    drive: {from: from, to: to}
    on_failure:
      add_facts: ["(shut {from} {to})", "(shut {to} {from})"]
      news: The door between {from} and {to} is shut.
      help: Please open it for me.
      lapses_after: 600
  # On a real robot, these four would be its own services or actions.
  ride-lift:
    wait: 0.5
    arrives: to
    waiting: I am waiting for the lift.
    on_failure: {news: The lift has not come. I will call it again.}
  load: {wait: 0.3}
  hand-over: {wait: 0.3}
  recharge: {wait: 1}
world:
  start: dock
