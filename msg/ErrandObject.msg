# An object that an errand brings, and that the problem does not declare.

string name
string type     # one of the domain's; empty: object
string phrase   # what the robot calls it; empty: its name
bool is_public  # anyone may hear of it
