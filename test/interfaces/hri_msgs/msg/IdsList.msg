# A stand-in for tests: the field of REP 155's list of people that the executor uses.
string[] ids
