# The robot has done one step of an open plan.

builtin_interfaces/Time stamp  # zero: now
string plan_id
uint32 step                    # from 1
string action                  # what it really did; empty: the plan's own step
string[] people                # who watched; empty: the plan's person
bool unseen                    # nobody watched
