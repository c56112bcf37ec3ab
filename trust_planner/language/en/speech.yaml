# What the robot says. An {action} is an infinitive, as in: drive to the kitchen.

# Grammar
locale: en_GB
definite_articles: the
other_articles: a an my some
# In the phrase of a hidden object, these do not give it away.
common_words: the some and for from with into his her their our your
any_place: "{a_type}"
any_thing: "{a_type}"

# Reasons
going_to: I am going to {stop}.
going_to_not_through: I am going to {stop}, but not through {avoided}.
not_through: I am not going through {avoided}.
will: I will {action}.
may_expect: You may expect me to {action}.
may_think_stuck: You may think that I cannot reach my goal from here.
changes_nothing: This step changes nothing.
not_cheapest: This is not my cheapest way, and nothing that I could tell you would make it so.
equally_good: Both ways are equally good.
one_of_several: "That would work too: I chose another of several good ways."
suits_me_better: This way suits me better, but nothing that I could tell you would lead you to expect it.
only_for_staff: I have a reason, but I can only tell it to staff.

# Facts that have no phrase of their own
fact_false: it is not so that {fact}
marked_self: I am marked "{mark}"
marked_one: "{subject} is marked \"{mark}\""
marked_several: "{subject} are marked \"{mark}\""
unmarked_self: I am not marked "{mark}"
unmarked_one: "{subject} is not marked \"{mark}\""
unmarked_several: "{subject} are not marked \"{mark}\""

# Events
could_not: I could not {action}.
could_not_that_way: I tried to {action} that way, and could not.
way_blocked: The way from {origin} to {destination} is blocked.
turning_back: I am turning back.
going_to_charge: I am on my way to charge my battery.
charging: I am charging my battery.
waiting_for_step: I am waiting to {action}.
waiting_no_headway: I cannot get past. Please make room for me.
waiting_immobile: I cannot move. Please check whether my emergency stop is pressed.
waiting_for_software: I am waiting for a part of my software. If that goes on, please tell a member of staff.
waiting_for_a_way: I have no way through, and will try again in about {duration}.
no_way: I see no way to finish this errand.
stop_out_of_time: I have to stop, as I could not work out a way in time.
stop: I have to stop.
obstacle: "{fact}."
please_help: I need help from a member of staff.
