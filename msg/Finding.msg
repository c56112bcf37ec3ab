# The newest that a fleet knows of one fact or value.

string subject     # (shut hall lab), or a term: (effort hall lab)
string now         # the fact or the value; empty if it does not hold
float64 lapses_in  # seconds; 0: never
string afterwards  # as `now`, once it has lapsed
int64 version      # the higher one wins. Findings of one change share it
string robot       # whose it is
string news        # a sentence, if people may not know
string news_name
