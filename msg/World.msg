# All that a robot holds to be true, relative to its scenario's problem.

bool is_set          # false: no world is given
string[] state       # every fact and value that actions change: (at hall), (= (battery) 35)
string[] add_facts   # the static facts and values that the problem does not have
string[] drop_facts  # those of the problem that hold no longer
string goal          # as PDDL; empty: the problem's own
News[] news          # those of the changes that not everyone has seen, oldest first
ErrandObject[] objects  # those that errands have brought
string problem       # PDDL text, in place of the scenario's own problem
