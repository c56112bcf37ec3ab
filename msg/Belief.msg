# What the robot believes that one person knows about it, in one PDDL domain.
# A message with an empty person only clears the latched one, after someone is forgotten.

builtin_interfaces/Time stamp
string person
string domain
string[] features
float64[] knows            # the chance that they know each feature
WeightedModel[] likeliest  # the heaviest models, heaviest first
uint64 events              # how many events the belief rests on
string[] event_ids         # the events that made this change; a step's id is PLAN_ID/STEP
