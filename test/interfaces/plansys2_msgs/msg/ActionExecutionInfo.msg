# A stand-in: the fields that we read.
int8 status
string action_full_name
