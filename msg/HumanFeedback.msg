# What a person says is in their mind, or what the robot has told them.

string KNOWS="knows"           # carries feature and answer
string EXPECTED="expected"     # carries plan_id, step and action
string SURPRISE="surprise"     # carries plan_id, step and surprise
string TOLD="told"             # carries feature

string id                      # a repeated id is ignored; empty: a new event
builtin_interfaces/Time stamp  # zero: now
string person                  # empty: the plan's person, or else the default person
string kind                    # one of the four above; must be set
string scenario                # empty: the plan's, or else the one that has the feature

string feature
string answer                  # "yes" or "no"; must be set for knows
string plan_id
uint32 step                    # from 1
string action                  # what they expected at that step
float64 surprise               # 0 not at all, to 1 wholly
