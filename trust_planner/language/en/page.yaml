# The watcher's page.
page_title: What the robot is doing
page_made_by: Made by trust_planner {version}.

# The errand
page_idle: The robot has no errand at the moment.
page_planning: The robot is working out what to do next.
page_waiting: The robot has been waiting since {time}.
page_step_failed: Something got in the way, and the robot is looking for another way.
page_finished: The errand is done.
page_gave_up: The robot has stopped before the end of its errand.
page_not_running: The robot is not reporting, so what it is doing now is not known.
page_last_known: At {time} it was at {place}.
page_next_stop: The robot is on its way to {place}.
page_now: "Now: {action}."
page_coming_from: It was last at {place}.
page_said: "At {time} it said: “{words}”"
page_map: A map.
page_map_where: The robot is at {place}.
page_map_north: N
page_map_floor: Floor {floor}.
page_map_robot: R is the robot.
page_map_done: The arrows are its way so far.
page_map_start: The square is where it began.
page_map_ahead: The dots are its plan.

# Taps
page_react: Did something surprise you?
page_step_now: "Now: {action}"
page_just_before: "Just before: {action}"
page_surprised: That surprised me
page_expected: "I expected it to:"
page_you_expected: You expected me to {action}.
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
page_nobody_to_ask: The robot cannot be asked at the moment.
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
page_forget_warning: This erases all that the robot holds about you, and cannot be undone. From then on it records nothing about you, until you ask it to.
page_forget_confirm: Yes, erase my records
page_forgotten: I have forgotten you, and will record nothing more about you.
page_unrecorded: The robot records nothing about you, as you asked.
page_record_again: Record me again
page_recorded_again: From now on I will remember what you have seen and heard.
