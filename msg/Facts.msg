# What has changed in an executor's world. It counts from the end of the step under way.

string[] add_facts    # values too: (= (battery) 35)
string[] drop_facts
string news           # a sentence, if people may not know; empty: everyone sees the change
string[] unloaded     # objects that somebody has taken off the robot
float64 lapses_after  # seconds after which the change is undone; 0: never
