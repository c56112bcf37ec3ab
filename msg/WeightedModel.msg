# One picture of the robot that a person may hold.

string[] knows  # the features that are in it
float64 weight
