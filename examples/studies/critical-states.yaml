# After Huang and others: do critical states show more of a policy than as many random ones? The
# worlds and the wording are ours, and have not been tried on anyone. Put in the consent text that
# your ethics board approved. To compare trust in a good and a bad policy, give conditions their own `policy`.
title: Getting to know a robot
consent: |
  You will see what a simulated robot does in a few places and answer questions about it, for about five minutes.
  Your answers and their times are stored under a random id. You can withdraw and erase them on any page.
instructions: |
  A robot moves over a floor of tiles: up, down, left or right. It earns 100 points for reaching green. Yellow costs it 10 points, and red 100. White and grey tiles cost nothing. The sooner it gets its points, the better.

  You will see some examples of what it does. Then you will guess what it does in other places.
policy: ../grids/worlds.yaml
conditions:
  critical: {examples: critical, count: 5}
  random: {examples: random, count: 5}
after_each:
  agree: {ask: I would do the same here.}
quiz: 6
at_end:
  trust: {ask: I trust this robot.}
  deploy: {ask: "Would you let it work without anyone watching?", choices: ["yes", "no"]}
  remarks: {ask: "What did you notice about it?", kind: text}
