# A stand-in for tests.
uint8 error_code
string error_msg
