"""Copies of an environment that are stepped together, in this process or in a worker.

The policy always stays in the calling process, so it may hold threads or a GPU.
"""

import gc
import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import numpy as np

from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.policies.episodes import Episode, EpisodeRecorder, Simulation
from trust_planner.policies.model import Array


class BatchState(NamedTuple):
    seeds: list[int]
    """Of the episodes under way."""
    rows: Array
    """Their observations."""
    finished: list[Episode]


class EnvironmentBatch:
    """Used as a worker is: `send` the actions, and then `receive` what came of them."""

    def __init__(self, simulation: Simulation, stack: ExitStack) -> None:
        self._simulation = simulation
        self._stack = stack
        self._idle: list[Any] = []
        self._running: dict[int, tuple[Any, EpisodeRecorder]] = {}
        self._finished: list[Episode] = []

    def send(self, actions: Sequence[Any], new_seeds: Sequence[int]) -> None:
        """Take a step in each episode under way, and begin one from each new seed."""
        self._finished = []
        for seed, action in zip(list(self._running), actions, strict=True):
            env, recorder = self._running[seed]
            if recorder.step(action):
                self._finished.append(recorder.episode())
                self._idle.append(env)
                del self._running[seed]
        for seed in new_seeds:
            if not self._idle:
                self._idle.append(self._stack.enter_context(self._simulation.environment.opened()))
            env = self._idle.pop()
            self._running[seed] = env, EpisodeRecorder.from_start(self._simulation, env, seed)

    def receive(self) -> BatchState:
        rows = np.array([recorder.row for _, recorder in self._running.values()])
        return BatchState(list(self._running), rows, self._finished)


class BatchWorker:
    """An EnvironmentBatch in a process of its own."""

    def __init__(self, connection: Connection, name: str) -> None:
        self.connection = connection
        self._name = name

    def fileno(self) -> int:
        """So that `multiprocessing.connection.wait` takes it."""
        return self.connection.fileno()

    def send(self, actions: Sequence[Any], new_seeds: Sequence[int]) -> None:
        with suppress(ConnectionError):  # `receive` reports it
            self.connection.send((actions, new_seeds))

    def receive(self) -> BatchState:
        try:
            answer = self.connection.recv()
        except (EOFError, ConnectionError):
            raise InputError(
                f"the environment '{self._name}' ended its worker process. "
                "To run one copy of it in this process, set `parallel` to false."
            ) from None
        if isinstance(answer, TrustPlannerError):
            raise answer
        return BatchState(*answer)


@contextmanager
def batch_workers(simulation: Simulation, count: int) -> Iterator[list[BatchWorker]]:
    """They are forked, since an environment that a script defines cannot be pickled."""
    context = multiprocessing.get_context("fork")
    workers: list[BatchWorker] = []
    processes = []
    gc.collect(1)  # so that no collection is due in a worker before it can freeze
    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            workers.append(BatchWorker(ours, simulation.environment.name))
            process = context.Process(
                target=_serve, args=(simulation, theirs, workers), daemon=True
            )
            process.start()
            processes.append(process)
            theirs.close()
        yield workers
    finally:
        for worker in workers:
            worker.connection.close()
        for process in processes:
            process.join(timeout=1.0)  # time to close its environments
            process.kill()
            process.join()


def _serve(simulation: Simulation, parent: Connection, inherited: list[BatchWorker]) -> None:
    """It ends when the parent closes its end of the pipe, as even a killed parent does."""
    # Inherited garbage must never be collected: the destructor of an ONNX session, say, would wait
    # for ever for threads that were not forked.
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for worker in inherited:
        worker.connection.close()
    with suppress(EOFError, ConnectionError), ExitStack() as stack:
        batch = EnvironmentBatch(simulation, stack)
        try:
            while True:
                batch.send(*parent.recv())
                parent.send(tuple(batch.receive()))
        except TrustPlannerError as error:
            parent.send(error)
