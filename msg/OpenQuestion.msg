# A question that the robot could not answer, or a "why not" that no feature explains. It names no asker.

string id      # a repeat of the last id is ignored
string topic   # equal for questions that count as the same
string text    # as it was asked
string change  # for a "why not", JSON from which a feature can be proposed
