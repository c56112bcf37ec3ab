# A plan that is valid for the robot. A figure is NaN where the time ran out before it was known.

string id                     # quote it in ObservedAction, HumanFeedback and from_plan
string scenario
string person
string[] people               # whom it is for; its figures and chances are means over them
string strategy
PlanStep[] steps
float64 cost
float64 explicability         # the mean over the steps
float64 static_explicability  # the chance of the whole plan to a person who never learns
float64 objective
float64 surprise              # the sum over the steps of 1 - expectedness
float64 loss                  # the surprise, plus the prices of the sentences and the detour
string quality                # exact, bounded (true figures, unproven choice), estimated or unscored
bool exact                    # the plan is proven to be the best
float64 gap                   # a proven bound on the objective that may be missing; for spoken, on the loss

string[] statements           # to say before the first step
string[] statement_features   # report each as "told" once it is said
string[] corrections          # to say after the last step, so that nobody is left misled
string[] correction_features  # report each as "told" once it is said

string[] features             # the scenario's, and then the news
float64[] knows               # after the plan, the chance that the person knows each feature
string backend
float64 seconds
