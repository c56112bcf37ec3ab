# What the monitor makes of one observation.

builtin_interfaces/Time stamp
uint64 count                  # of the observations so far, this one included
bool warning                  # critical or unfamiliar: a supervisor should be ready to take over
bool critical                 # a failure is likely soon; or, where none was seen, much is at stake
bool unfamiliar               # unlike its rollouts; also set where nothing could be scored
bool overdue                  # critical, since the run has lasted longer than good ones do
float64 criticality
float64 unfamiliarity
float64 critical_threshold
float64 unfamiliar_threshold
string message                # for a person to read; empty without a warning
