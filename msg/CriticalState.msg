# A state in which it matters what the policy does, standing for a cluster of like states.

string name
string action
string[] action_names
float64[] action_probabilities
float64 score                   # the sum of the cluster's criticalities
uint64 cluster_size
string sentence                 # for a person to read
uint64 index                    # of the state in its source
bool has_pose
geometry_msgs/PoseStamped pose
