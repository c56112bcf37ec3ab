# Read from the transition table of the environment itself. Needs the extra `gym`.
environment: FrozenLake-v1
environment_options: {map_name: 8x8, is_slippery: true}
