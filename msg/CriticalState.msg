# A state in which it matters what the policy does, standing for a cluster of like states.

string name
string action
string[] action_names
float64[] action_probabilities
float64 score                   # what is at stake; by criticality, the sum over its cluster
uint64 cluster_size
string sentence                 # for a person to read
uint64 index                    # of the state in its source
bool has_pose
geometry_msgs/PoseStamped pose
string kind                     # critical; failure, in an episode that failed; or shortfall, in one that lost points
float64[] observation           # flattened; empty where the source has none
string other_action             # what the sentence sets beside the action
string failure_kind             # for a failure, such as crash
bool is_blamed                  # changing this decision beats small random nudges
