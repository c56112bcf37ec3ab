# How often a policy failed in its environment, with the exact (Clopper-Pearson) 95% interval.

string kind      # of failure; empty for all kinds together
uint64 count     # of the episodes that had it
uint64 episodes
float64 low      # shares, from 0 to 1
float64 high
