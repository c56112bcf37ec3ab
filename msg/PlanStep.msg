# One action of a plan. A figure is NaN where the time ran out before it was known.

string action             # as text: (move entrance room-c)
string name               # move
string[] arguments        # [entrance, room-c]
float64 cost
float64 explicability     # how natural the step is once the person has learned from it, 0 to 1
float64 expectedness      # the same as it happens: low is surprising
string expected_action    # on a surprising step, what the person expects in its place
string reason             # for spoken, what to say before the step; else the answer if asked
string[] reason_features  # the features that the reason tells
string[] named_actions    # for each of those, the action that it bears on, or nothing
string[] watchers         # in a plan by legs, the posts and people who see it
float64[] knows           # after this step, the chance for each of the plan's features
