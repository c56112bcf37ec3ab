string QUEUED="queued"
string ACTIVE="active"
string DONE="done"
string FAILED="failed"
string CANCELLED="cancelled"

string id
string goal
string status
string message  # why it failed
