# A stand-in: the fields that we read.
int16 type
string action
string[] arguments
bool success
