# What the robot says of its errands and its route.

# Events
urgent_first: I have an urgent errand, and will come back to this one afterwards.
other_errand_first: I have no way through for now, so I will do another errand first.
errand_cancelled: This errand has been cancelled.
still_carrying: I am still carrying {things}.
left_route: I have left the route that I planned.

# Answers to "why not mine first?"
errand_under_way: I am doing that errand now.
errand_in_round: That errand is part of this round. I take the stops in the order that is best for the round as a whole.
errand_behind_urgent: A more urgent errand comes first.
errand_has_no_way: I have no way through for that errand, and will try again in about {duration}.
errand_is_next: I do my errands in turn, and that one is next.
errand_in_turn: I do my errands in turn, and that one is number {position} in the queue.
