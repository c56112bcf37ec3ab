# From one executor to the others that use its node.

string fleet
string robot
Finding[] findings  # all that it knows of, its own and the others'
string[] told       # features that it has just told, or that were just witnessed
string[] people     # who heard or saw those
