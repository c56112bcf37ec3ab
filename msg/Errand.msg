string QUEUED="queued"
string ACTIVE="active"
string DONE="done"
string FAILED="failed"
string CANCELLED="cancelled"

string PRIORITY="priority"  # an errand of a higher priority goes first
string LAPSE="lapse"        # there is no way until a fact lapses
string TURN="turn"          # errands of its own priority came earlier

string id
string goal
int32 priority
string status
string waits_for  # while it is queued
string message    # why it waits, why it failed, or what the robot still carries
string answer     # while it is open: to "why not mine first?", in words that anyone may hear
