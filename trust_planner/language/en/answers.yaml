# Answers to questions. An {action} is an infinitive.

# Grammar
ask_prepositions: to from at in on into onto via through with
ask_past: did {action}
ask_past_forms: bring brought, call called, carry carried, charge charged, check checked, clean cleaned,
  climb climbed, close closed, collect collected, cross crossed, deliver delivered, dock docked, drive drove,
  drop dropped, enter entered, fetch fetched, give gave, go went, grab grabbed, hand handed,
  inspect inspected, leave left, lift lifted, load loaded, move moved, navigate navigated, open opened,
  pass passed, pick picked, place placed, put put, recharge recharged, ride rode, scan scanned, serve served,
  set set, stack stacked, take took, unload unloaded, unstack unstacked, use used, visit visited, wait waited,
  walk walked
# A second verb may follow one of these, and would stay in the present.
ask_conjunctions: and or then
ask_something: something
ask_quoted: “{words}”
ask_yes: Yes.
ask_no: No.
ask_percent: "{number} percent"
ask_just_now: just now
ask_period_ever: so far
ask_period_hour: in the last hour
ask_period_day: in the last 24 hours
ask_period_week: in the last seven days
ask_period_today: today
ask_period_morning: this morning
ask_period_yesterday: yesterday
ask_period_with: with {name} {period}
ask_period_with_doors: with doors {period}
ask_more_seconds: would take about {amount} longer
ask_more_metres: would be about {amount} longer
ask_more_cost: would cost {amount} more

# Infinitives
ask_task_at: "{action} at {place}"
ask_do_go_to: go to {place}
ask_do_go_by: go by way of {place}
ask_do_go_between: pass between {one} and {other}
ask_do_leave: leave {place}
ask_do_set_out: set out on my latest errand
ask_do_use: use {name}
ask_do_handle: deal with {thing}
ask_do_move: move about
ask_do_otherwise: take another way
ask_do_this_way: "{action} this way"
ask_do_on_the_way: "{action} on my way to {stop}"
ask_do_first: "{action} first"
ask_do_later: "{action} later"
ask_do_before: first {first} and then {second}

# What it does not answer
ask_unknown: I cannot answer that.
ask_unknown_words: I cannot answer that, as I know nothing about {words}.
ask_unknown_or_private: That is something that I do not know, or may tell only to staff.
ask_examples: You can ask where I am going, what I have done, when I will be finished, or why I do not take some way.
ask_which: Do you mean {names}?
ask_which_is_yours: I do not know which is yours. What is it that you are waiting for?
ask_which_place: I do not know where you are. Which place do you mean?
ask_too_hard: I could not work that out in time.
ask_not_now: I cannot work that out just now. Please ask again in a moment.

# doing and stopped
ask_no_errand: I have no errand at the moment.
ask_errands_on_hold: I have an errand that I have not begun yet.
ask_gave_up_last: I had to give up my last one.
ask_doing_task: My task right now is to {action}.
ask_on_my_way: I am on my way to {stop}.
ask_on_my_way_to: I am on my way to {stop}, to {action}.
ask_on_my_way_for: I am on my way to {action}.
ask_errand_also: This errand is also for {things}.
ask_not_held_up: Nothing is holding me up, as far as I know.
ask_standing_to: I am standing still so that I can {action}.
ask_need_no_help: I need no help, thank you.
ask_waiting_since: I have been waiting for {duration}.
ask_wait_immobile: I cannot move. Please check whether my emergency stop is pressed.
ask_wait_no_headway: I cannot get past. Please make room for me.
ask_wait_no_way: I have no way through, and am waiting to try again.
ask_wait_retry: A step has failed, and I am waiting to try it again.
ask_wait_failed: A step has failed, so I am looking for another way.
ask_wait_software: I am waiting for a part of my software.
ask_wait_moved: I may have been moved, so I am first finding my place again.
ask_wait_planning: I am working out my way.
ask_wait_cancelled: My errand has been cancelled, and I am only finishing this step.
ask_wait_other: I have to wait before I can go on.

# state
ask_i_am_at: I am at {place}.
ask_i_am_between: I am between {origin} and {destination}.
ask_on_floor: on the {floor}
ask_on_numbered_floor: on {floor}
ask_floor: That is {floor}.
ask_floor_unknown: I do not know which floor that is on.
ask_next_to: You will find {place} next to {others}.
ask_place_unknown: I cannot tell you the way to {place}.
ask_carrying: I am carrying {things}.
ask_carrying_nothing: I am not carrying anything.
ask_thing_at: As far as I know, you will find {thing} at {place}.
ask_thing_unknown: I do not know where to find {thing}.
ask_no_longer_on_board: I am not carrying that any more, and do not know where it is.
ask_lies_there: At {place}, I know of {things}.
ask_nothing_there: I have nothing to tell you about what is at {place}.
ask_battery: My battery is at {level}.
ask_battery_enough: That is enough for this errand.
ask_battery_will_charge: I will charge it on this errand.
ask_battery_unknown: I do not know how full my battery is.
ask_as_far_as_i_know: As far as I know, {fact}.
ask_not_so_there: As far as I know, that is not so for {place}.
ask_no_such_place: I know of no place where that is so.
ask_nothing_bars: I know of nothing wrong with {place}.
ask_condition_unknown: I cannot tell you that. You can ask whether I can go that way.

# did. The first five have the action as `ask_past` or `ask_past_forms` puts it.
ask_did: I {action}.
ask_did_at: I {action} {when}.
ask_did_once: I {action} once {period}.
ask_did_times: I {action} {count} times {period}.
ask_did_these: "{period}, I {actions}."
ask_did_many: I have done {count} tasks {period}. The last were to {actions}.
ask_did_many_such: I have done {count} such tasks {period}. The last were to {actions}.
ask_did_nothing: I have not finished any task {period}.
ask_did_not: By my records, I did not {action}.
ask_did_not_during: I did not {action} {period}.
ask_not_yet: I have yet to {action}.
ask_nothing_left_but_unfinished: I have none of that left to do, but some earlier errands were cancelled or given up.
ask_again_to_come: I have been asked to do that again, and have not yet.
ask_time_unknown: I do not know at what time.
ask_been_to: I was last at {places}.
ask_been_nowhere: I have not been anywhere {period}.
ask_errand_done: I have finished one errand {period}.
ask_errands_done: I have finished {count} errands {period}.
ask_took: It took me {duration} to {action}.
ask_took_in_all: From setting out, it took me {duration} to {action}.
ask_is_estimate: That is an estimate.
ask_duration_unknown: I do not know how long that took.

# trouble
ask_trouble_none: Nothing has gone wrong {period}.
ask_trouble_one: I have one thing to report {period}.
ask_trouble_two: I have two things to report {period}, the latest first.
ask_trouble_many: I have {count} things to report {period}. Here are the latest two.
ask_trouble_failed: "{when}, I could not {action}."
ask_trouble_news: "{when}, I learned this: {news}"
ask_trouble_wait: "{when}, I began a wait of {duration}, {cause}."
ask_trouble_gave_up: "{when}, I had to give up an errand."
ask_trouble_gave_up_on: "{when}, I had to give up the errand for {names}."
ask_waited_immobile: as I could not move
ask_waited_no_way: as I had no way through
ask_waited_retry: before I tried a step again
ask_waited_software: for a part of my software
ask_waited_moved: while I found my place again
ask_waited_other: before I could go on

# will
ask_will: I will {action}.
ask_will_not: I do not plan to {action}.
ask_not_on_this_errand: On this errand I do not plan to {action}.
ask_no_plan_now: I cannot say, as I have no plan just now.
ask_not_asked: It is not part of my errand.
ask_next_stop: My next stop is {stop}.
ask_ends_with: This errand ends when I {action}.
ask_first_i_will: First I will {action}.
ask_after_that: After that I will {action}.
ask_nothing_after: After that I have nothing to do.
ask_agenda: I still have to {actions}.
ask_agenda_long: I have {count} tasks left. The next are to {actions}.
ask_route: I am going to {stop} by way of {places}.
ask_route_long: I am going to {stop}, at first by way of {places}.
ask_route_direct: I am going straight to {stop}.
ask_destination: The destination of {thing} is {place}.
ask_destination_unknown: I know of no destination for {thing}.
ask_errand_queued: The errand for {names} is waiting.
ask_errand_active: The errand for {names} is under way.
ask_errand_failed: I had to give up the last errand for {names}.
ask_errand_cancelled: The last errand for {names} was cancelled.
ask_only_this_errand: I can only say when the errand that I am on will end.
ask_queue_one: One more errand is waiting, which I have not planned yet.
ask_queue_many: "{count} more errands are waiting, which I have not planned yet."
ask_estimate_time: I estimate that this will be {when}.
ask_estimate_length: I estimate that this will take {duration}.
ask_estimate_metres: I estimate that I have {amount} to go until then.
ask_estimate_at_once: I estimate that this will be in a moment.
ask_estimate_none: I cannot say when, as I do not know how long my steps take.
ask_estimate_waiting: I cannot say when, as I am held up.

# why
ask_why_for: I will {action} so that I can {purpose}.
ask_why_for_past: I chose to {action} so that I could {purpose}.
ask_why_goal: I will {action} as part of my errand.
ask_why_goal_past: I chose to {action} as part of my errand.
ask_why_charge: I will {action} so that my battery lasts.
ask_why_charge_past: I chose to {action} so that my battery would last.
ask_without_no_way: Without that, the errand cannot be done.
ask_without_no_way_to: I have no other way to {stop}.
ask_without_dearer: The best way without that {more}.
ask_without_as_good: Another way would be just as good.
ask_without_cheaper: Another way would be shorter, but I chose this one for those who are watching.

# why_not and why_order
ask_does: "I do: I will {action}."
ask_cannot: I cannot {action}.
ask_cannot_because: I cannot {action}, because {cause}.
ask_cannot_no_way: I see no way to {action}.
ask_no_link: There is no {link} for that.
ask_could_but: I could {action}, but that {more}.
ask_could_too: I could {action}, and that would be just as good.
ask_could_cheaper: I could {action}, and that would cost less.
ask_chose_cheapest: I took the first of my cheapest ways.
ask_chose_expected: I chose the way that should surprise you least, for what it costs.
ask_chose_natural: I chose the way that should look most natural to you, for what it costs.
ask_order_is: "My order is this: first {first}, and later {second}."
ask_order_of_errands: I do urgent errands first, and the others in the order in which they came.
ask_order_alone: My only such task is to {action}.
ask_more_than_it_seems: To {action} is more effort for me than it seems.

# can
ask_can: I can {action}.
ask_can_but_unplanned: It is not in my plan, though, and asking me does not order it.
ask_capacity: The most that I can carry at once is {count}.
ask_capacity_unknown: I do not know how much I can carry.
ask_no_limits: I have no special limits to tell you of.
ask_more_limits: There is more, so ask me about a place or a way.

# what_if
ask_if_no_way: If I could not {action}, I could not finish my errand.
ask_if_same: If I could not {action}, my plan would stay as it is.
ask_if_instead: If I could not {action}, I would {instead}.
ask_if_dearer: That {more}.
ask_if_no_dearer: That would be no longer.
ask_if_no_plan: I can only work that out for a plan.
ask_plans_within_battery: I plan each errand so that my battery does not run out.
ask_if_battery: On this one it should not fall below {level}.
