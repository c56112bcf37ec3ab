# The watcher's page.
page_title: What the robot is doing
page_made_by: Made by trust_planner {version}.

# The errand
page_no_errand: The robot has no errand at the moment.
page_step_now: "Now: step {number} of {count}"
page_step_planned: "Planned: step {number} of {count}"
page_done: The errand is done
page_stopped: The robot has stopped
page_left_plan: The robot has left its plan
page_said: "The robot said: “{words}”"
page_just_before: "Just before: {action}"
page_map: A map.
page_map_where: The robot is at {place}.
page_map_north: N
page_map_floor: Floor {floor}.
page_map_robot: R is the robot.
page_map_done: The arrows are its way so far.
page_map_start: The square is where it began.
page_map_ahead: The dots are its plan.

# Taps
page_surprised: That surprised me
page_expected: "I expected it to:"
page_thanks: Thank you. I will bear that in mind.
page_failed: "That did not work: {cause}"
page_reload: That no longer fits. Please reload the page.
page_close: Close
page_one_moment: One moment…
page_not_sent: That may not have reached the robot. Please try again.
page_no_connection: No connection to the robot. This page may be out of date. Trying again…
page_link_invalid: This link is no longer valid.

# Questions
page_ask_heading: Ask the robot
page_why_not: Why not {name}?
page_ask_label: Your question, such as “Where are you going?”
page_ask: Ask
page_did_you_know: Did you know this about me?
page_knew: Yes, I knew
page_did_not_know: No, I did not

# What the robot believes
page_belief_heading: What the robot believes that you know
page_knows_you_as: It knows you as
page_estimates: These are its estimates, from what you have seen and said.
page_guesses: It holds nothing about you, so these are its guesses for a stranger.
page_probably: You probably know
page_perhaps: You may know
page_probably_not: You probably do not know

# Records
page_records_heading: Your records
page_download: Download what I saw and said
page_forget: Forget me
page_forget_warning: This erases all that the robot holds about you, and cannot be undone. If its errand is for you, it must plan that again.
page_forget_confirm: Yes, erase my records
page_forgotten: I have forgotten you. If we meet again, I will start afresh.
