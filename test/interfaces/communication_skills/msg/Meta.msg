# A stand-in for tests.
uint8 priority
