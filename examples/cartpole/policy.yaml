# A Q-network made by train.py, run on its own rollouts. Needs the extras `onnx` and `gym`.
network: network.onnx
output: q
environment: CartPole-v1
observation_names: [position, speed, angle, spin]
