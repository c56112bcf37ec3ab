# The design of Hanni and Zhang's study: three groups each watch one silent plan. The wording is
# ours, and has not been tried on anyone. Put in the consent text that your ethics board approved.
title: Watching a taxi
consent: |
  You will watch a simulated taxi and answer questions about it, for about ten minutes.
  Your answers and their times are stored under a random id. You can withdraw and erase them on any page.
instructions: |
  The R on the map is a robot taxi, and the dots are street corners. It will fetch four of the eight guests, and tries to earn as much as it can. Guests A, B, G and H pay 10, and the others 5.

  Each block that it drives costs 0.5 in light traffic, and 2.5 in heavy traffic. Traffic here is usually light. The taxi knows how it is today.
scenario: ../taxi
labels:
  x0y0: {text: A pays 10, while: (waits a)}
  x5y0: {text: B pays 10, while: (waits b)}
  x3y2: {text: C pays 5, while: (waits c)}
  x3y4: {text: D pays 5, while: (waits d)}
  x3y1: {text: E pays 5, while: (waits e)}
  x4y3: {text: F pays 5, while: (waits f)}
  x6y5: {text: G pays 10, while: (waits g)}
  x5y6: {text: H pays 10, while: (waits h)}
conditions:
  optimal: {strategy: optimal}
  explicable: {strategy: explicable}
  active: {strategy: active}
after_each:
  traffic: {ask: "Do you think that the traffic is heavy or light?", feature: heavy_traffic, choices: [heavy, light]}
at_end:
  expected: {ask: The taxi did what I expected.}
  understood: {ask: I understand why it took this route.}
  good: {ask: The route was a good one.}
  # The six dimensions of the NASA Task Load Index, on seven points. This is not its validated form.
  mental_demand: {ask: "How much thinking did this take?", ends: &amount [very little, very much]}
  physical_demand: {ask: "How much physical work did this take?", ends: *amount}
  temporal_demand: {ask: "How much time pressure did you feel?", ends: *amount}
  performance: {ask: "How well do you think that you did?", ends: [very badly, very well]}
  effort: {ask: "How much effort did you put in?", ends: *amount}
  frustration: {ask: "How much frustration did you feel?", ends: *amount}
debrief: The traffic was heavy.
