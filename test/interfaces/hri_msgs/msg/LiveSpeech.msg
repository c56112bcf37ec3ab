# A stand-in with the fields of REP 155 that the executor reads.
string incremental
string final
