float32 time
string action
float32 duration
