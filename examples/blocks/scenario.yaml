domain: domain.pddl
problem: problem.pddl
features:
  one_hand:
    description: I cannot take a block off a tower while I hold another.
    unaware:
      - action: take-off
        drop_precondition: (not (busy))
  lifts_single_blocks:
    description: I cannot lift a whole tower off the table.
    unaware:
      - action: lift
        drop_precondition: (not (covered ?b))
  takes_from_the_top:
    description: I cannot pull a block out of the middle of a tower.
    unaware:
      - action: take-off
        drop_precondition: (not (covered ?b))
  needs_a_free_top:
    description: I can only put a block on one that has nothing on it.
    unaware:
      - action: put-on
        drop_precondition: (not (covered ?onto))
phrases:
  lift: lift the {b} block
  take-off: take the {b} block off the {from} one
  set-down: set the {b} block on the table
  put-on: put the {b} block on the {onto} one
