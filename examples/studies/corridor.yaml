# Does a talking robot help the people at one post? For your own site, change the scenario, the post,
# the errands and the features. The wording has not been tried on anyone. Put in the consent text that
# your ethics board approved.
title: A robot in the corridor
consent: |
  You will watch a simulated robot and answer questions about it, for about ten minutes.
  Your answers and their times are stored under a random id. You can withdraw and erase them on any page.
instructions: |
  Imagine that you work in the kitchen of a care home. A robot brings things to the residents' rooms, on two floors.

  From the kitchen you can see the north corridor, and so you see the robot only when it passes. Each time, you will guess its next step, and then see what it does.
scenario: ../care-home
post: kitchen-staff
labels: {kitchen: your kitchen, lift0: west lift, liftb0: east lift}
errands: [(delivered lunch), (delivered tea)]
conditions:
  silent: {strategy: optimal}
  speaking: {strategy: spoken}
  answering: {strategy: spoken, answers: true}
after_each:
  next: {ask: "What will the robot do next?", kind: expected}
  surprise: {ask: This step surprised me., kind: surprise}
at_end:
  bed_lift: {ask: "Would the robot take the bed lift?", feature: bed_lift, choices: ["no", "yes"]}
  dining: {ask: "Would it cross the dining room during a meal?", feature: mealtimes, choices: ["no", "yes"]}
  understood: {ask: I understand why the robot went the way that it did.}
  bothered: {ask: The robot would disturb me at work.}
  remarks: {ask: "What else would you have liked to know?", kind: text}
debrief: The robot leaves the bed lift free, and stays out of the dining room during meals.
