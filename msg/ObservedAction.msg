# The robot has done one step of an open plan.

builtin_interfaces/Time stamp  # zero: now
string plan_id
uint32 step                    # from 1
string action                  # what it really did; empty: the plan's own step
string[] people                # who watched; empty: those whom the plan is for
bool unseen                    # nobody watched
