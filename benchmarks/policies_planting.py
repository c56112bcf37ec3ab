"""Small policies for six Gymnasium environments, and rare faults to plant in them.

It shares no code with the package. CartPole's Q-network is the one that ships, Taxi's table comes
from Q-learning, and the other four networks learn to imitate a written controller.
"""

import warnings
from dataclasses import dataclass
from pathlib import Path

import gymnasium
import numpy as np
import onnx
from gymnasium.envs.box2d.lunar_lander import heuristic
from sklearn.neural_network import MLPClassifier, MLPRegressor

CARTPOLE = Path(__file__).resolve().parents[1] / "examples" / "cartpole" / "network.onnx"
TAXI = next(name for name in gymnasium.registry if name.startswith("Taxi"))
ENVIRONMENTS = (
    "CartPole-v1",
    "MountainCar-v0",
    "Acrobot-v1",
    "LunarLander-v3",
    "Pendulum-v1",
    TAXI,
)
KINDS = ("reversed", "stuck", "blind", "mirrored")
EPISODES = 20


@dataclass
class Layers:
    weights: list
    biases: list

    def __call__(self, rows):
        for weights, biases in zip(self.weights[:-1], self.biases, strict=False):
            rows = np.maximum(rows @ weights + biases, 0)
        return rows @ self.weights[-1] + self.biases[-1]


@dataclass
class Trained:
    environment: str
    output: str
    network: Layers | np.ndarray
    critic: Layers | None = None

    def __call__(self, seen):
        return self.network(seen) if callable(self.network) else self.network[np.ravel(seen)]

    def q(self, seen, actions):
        return self.critic(np.hstack([seen, actions]))


@dataclass
class Faulty:
    """Inside a box of observations it does the opposite, repeats one action, or misreads."""

    sound: Trained
    kind: str
    lows: np.ndarray
    highs: np.ndarray
    choice: int
    seed: int

    def inside(self, seen):
        seen = np.reshape(seen, (len(seen), -1))
        return ((self.lows <= seen) & (seen <= self.highs)).all(axis=1)

    def __call__(self, seen):
        result = self.sound(seen)
        inside = self.inside(seen)
        if inside.any():
            result[inside] = self._wrong(seen[inside], result[inside])
        return result

    def _wrong(self, seen, result):
        continuous = self.sound.output == "action"
        if self.kind == "reversed":
            return -result if continuous else 2 * result.mean(axis=1, keepdims=True) - result
        if self.kind == "stuck" and continuous:
            return 2.0 * (self.choice % 3 - 1)
        if self.kind == "stuck":  # the same scores, so that they give nothing away
            rows = np.arange(len(seen))
            best = result.argmax(1)
            stuck = self.choice % len(result.T)
            result[rows, best], result[rows, stuck] = result[rows, stuck], result[rows, best]
            return result
        if seen.ndim == 1:  # Taxi misreads its column or its row
            return self.sound((seen + (20 if self.kind == "blind" else 100)) % 500)
        seen[:, self.choice % seen.shape[1]] *= 0 if self.kind == "blind" else -1
        return self.sound(seen)


def play(env, policy, seed):
    """The observations and the return of one episode."""
    (observation, _) = env.reset(seed=seed)
    seen = []
    total = 0.0
    over = False
    while not over:
        seen.append(observation)
        result = policy(np.array([observation]))[0]
        action = result.clip(-2, 2) if env.action_space.shape else int(result.argmax())
        observation, reward, ended, cut_off, _ = env.step(action)
        total = total + reward
        over = ended or cut_off
    return np.array(seen), total


def swing_up(_, seen):
    angle = np.arctan2(seen[1], seen[0])
    spin = seen[2]
    if seen[0] > 0.85:
        return np.clip([-10 * angle - 2 * spin], -2, 2)
    return np.clip([-spin * (spin**2 / 2 + 15 * (seen[0] - 1))], -2, 2)


TEACHERS = {
    "MountainCar-v0": lambda _, seen: 2 * int(seen[1] > 0.004 * (seen[0] + 0.35) + 0.0007),
    "Acrobot-v1": lambda _, seen: 2 * int(seen[5] - 1.5 * seen[4] > 0),
    "LunarLander-v3": heuristic,
    "Pendulum-v1": swing_up,
}


def fitted(kind, inputs, targets):
    mean = inputs.mean(axis=0)
    spread = inputs.std(axis=0)
    model = kind(hidden_layer_sizes=(64, 64), max_iter=60, learning_rate_init=0.003, random_state=0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model.fit((inputs - mean) / spread, targets)
    weights = list(model.coefs_)
    biases = list(model.intercepts_)
    weights[0], biases[0] = weights[0] / spread[:, None], biases[0] - mean / spread @ weights[0]
    return Layers(weights, biases)


def imitate(name):
    """The teacher is jolted now and then, so that the pupil also learns to recover."""
    env = gymnasium.make(name)
    rng = np.random.default_rng(0)
    seen = []
    taught = []
    env.action_space.seed(0)
    observation = env.reset(seed=10**6)[0]
    jolt = 0
    for _ in range(40_000):
        seen.append(observation)
        taught.append(TEACHERS[name](env, observation))
        if jolt <= 0 and rng.random() < 0.03:
            jolt = rng.integers(1, 8)
            wrong = env.action_space.sample()
        jolt -= 1
        observation, _, ended, cut_off, _ = env.step(wrong if jolt >= 0 else taught[-1])
        observation = env.reset()[0] if ended or cut_off else observation
    seen = np.array(seen, float)
    if name == "Pendulum-v1":
        actor = fitted(MLPRegressor, seen, np.ravel(taught))
        return Trained(name, "action", actor, pendulum_critic(env.unwrapped, actor, seen[::8], rng))
    taught[: env.action_space.n] = range(env.action_space.n)  # so that every action has an output
    return Trained(name, "logits", fitted(MLPClassifier, seen, taught))


def pendulum_critic(env, actor, seen, rng):
    """Fitted to the discounted return of a random torque, followed by the actor's."""
    torques = rng.uniform(-2, 2, (len(seen), 1))
    returns = np.zeros(len(seen))
    for row, (start, torque) in enumerate(zip(seen, torques, strict=True)):
        env.state = np.array([np.arctan2(start[1], start[0]), start[2]])
        for step in range(40):
            observation, reward, *_ = env.step(torque)
            returns[row] += 0.95**step * reward
            torque = actor(observation)
    return fitted(MLPRegressor, np.hstack([seen, torques]), returns)


def q_learning():
    env = gymnasium.make(TAXI)
    rng = np.random.default_rng(0)
    q = np.zeros((500, 6))
    state = env.reset(seed=10**6)[0]
    for _ in range(600_000):
        action = int(rng.integers(6) if rng.random() < 0.5 else q[state].argmax())
        after, reward, ended, cut_off, _ = env.step(action)
        q[state, action] = reward + 0.97 * q[after].max() * (not ended)
        state = env.reset()[0] if ended or cut_off else after
    return Trained(TAXI, "q", q)


def train(name):
    if name == "CartPole-v1":
        stored = [
            onnx.numpy_helper.to_array(constant)
            for constant in onnx.load(CARTPOLE).graph.initializer
        ]
        return Trained(name, "q", Layers(stored[:3], stored[3:]))
    return q_learning() if name == TAXI else imitate(name)


def plant(sound, kind, seed):
    """Draw faults until one is rare and harmful: it holds at most 5% of the distinct states, and
    in one to five of the episodes it costs 15% of the way from the sound to a random policy."""
    env = gymnasium.make(sound.environment)
    rng = np.random.default_rng(seed)
    seeds = range(seed, seed + EPISODES)
    runs = [play(env, sound, episode_seed) for episode_seed in seeds]
    width = getattr(env.action_space, "n", 1)
    aimless = [
        play(env, lambda _: rng.uniform(-2, 2, (1, width)), episode_seed)[1]
        for episode_seed in seeds
    ]
    harm = 0.15 * (np.mean([total for _, total in runs]) - np.mean(aimless))
    seen = np.concatenate([rows for rows, _ in runs])
    seen = seen.reshape(len(seen), -1)
    for _ in range(20_000):
        fault = Faulty(sound, kind, *_box(seen, rng), int(rng.integers(60)), seed)
        met = [fault.inside(rows).any() for rows, _ in runs]
        if not 1 <= sum(met) <= 8:
            continue
        after = [
            play(env, fault, episode_seed) if is_met else run
            for episode_seed, is_met, run in zip(seeds, met, runs, strict=True)
        ]
        harmed = sum(old[1] - new[1] > harm for old, new in zip(runs, after, strict=True))
        distinct = np.unique(np.concatenate([rows for rows, _ in after]), axis=0)
        if 1 <= harmed <= 5 and fault.inside(distinct).mean() <= 0.05:
            return fault
    return None


def _box(seen, rng):
    """Around a visited state in one to three values. A side may be open."""
    centre = seen[rng.integers(len(seen))]
    width = seen.shape[1]
    if width == 1:
        return centre, centre + rng.integers(4)
    lows = np.full(width, -np.inf)
    highs = np.full(width, np.inf)
    for axis in rng.choice(width, min(width, rng.integers(1, 4)), replace=False):
        reach = seen[:, axis].std() * rng.uniform(0.1, 1.5, 2) * rng.choice([1, 1, np.inf], 2)
        lows[axis], highs[axis] = centre[axis] + reach * [-1, 1] * rng.choice([0.1, 1], 2)
    return lows, highs
