# One moment of an executor's errand. A late subscriber gets those before it too.

string PLANNED="planned"    # the plan is on ~/plan; carries goal and actions
string SAID="said"          # carries told
string STARTED="started"
string DONE="done"
string FAILED="failed"      # carries add_facts, drop_facts and the news
string PAUSED="paused"      # until ~/resume is called
string FINISHED="finished"  # the goal is reached
string GAVE_UP="gave_up"
string CHANGED="changed"    # live facts have come, or have lapsed; carries add_facts, drop_facts and the news
string WAITING="waiting"    # the text says for what
string ENDED="ended"        # with take_errands, one errand has; executor/errands says how
string POSTPONED="postponed"  # one errand gives way to others; executor/errands says why
string READY="ready"        # with take_errands, it has started
string FORGOT="forgot"      # someone was forgotten, so the moments before this one are latched no longer
string THOUGHT="thought"    # a simulated person's, with the stamp of the moment that caused it

builtin_interfaces/Time stamp
string kind
string text          # for a person to read
string[] errands     # the ids of those that it is about
string place         # where the robot last arrived, if the mapping tells
string floor         # of that place
string plan_id
uint32 step          # from 1
string action
string[] people      # who is watching
string[] told        # the features that the words tell
string[] add_facts   # what the failure has shown to be true
string[] drop_facts  # and to be true no more
string news          # the same as a sentence, which those watching have witnessed
string news_name     # of its feature
string goal          # a new errand's, as PDDL; empty: as before
string[] actions     # a new plan's
World world          # now, without its problem; for "done", as it was before the step
string[] features
float64[] knows      # the chance, by now, that those watching know each feature, in the mean
