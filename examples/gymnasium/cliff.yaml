# Read from the transition table of the environment itself. Needs the extra `gym`.
environment: CliffWalking-v1
