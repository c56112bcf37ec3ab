# What the monitor makes of one observation.

builtin_interfaces/Time stamp
uint64 count                  # of the observations so far, this one included
bool warning                  # critical or unfamiliar: a supervisor should be ready to take over
bool critical                 # much hangs on what the policy does now
bool unfamiliar               # unlike its rollouts; also set where nothing could be scored
float64 criticality
float64 unfamiliarity
float64 critical_threshold
float64 unfamiliar_threshold
string message                # for a person to read; empty without a warning
