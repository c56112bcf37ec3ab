"""A small request over DDS beside a bare rclpy service, during a long search, and at a time limit.

python benchmarks/node_latency.py [LARGE_SCENARIO ...]
"""

import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import rclpy
from node_kit import running_node
from node_problems import hard_problem
from rclpy.executors import SingleThreadedExecutor
from trust_planner.srv import PlanActiveExplicable

from trust_planner.ros.isolation import isolate
from trust_planner.ros.running import ros_context

ROUNDS = 10
CALLS = 200


def serve_bare(response):
    """The least that rclpy can do: it returns a message that is already built."""
    rclpy.init()
    node = rclpy.create_node("bare")
    node.create_service(PlanActiveExplicable, "/bare", lambda *_: response)
    rclpy.spin(node)


def caller(executor, node, name):
    client = node.create_client(PlanActiveExplicable, name)
    assert client.wait_for_service(60)

    def milliseconds(**fields):
        began = time.perf_counter()
        future = client.call_async(PlanActiveExplicable.Request(**fields))
        while not future.done() and time.perf_counter() < began + 60:
            executor.spin_once(60)
        assert future.result().success
        return (time.perf_counter() - began) * 1000

    return milliseconds


def show(name, times, base=None):
    median, slow = np.percentile(times, [50, 99])
    ratios = f"  ratios {median / base[0]:.2f} and {slow / base[1]:.2f}" if base else ""
    print(f"{name:44} median {median:6.2f} ms  p99 {slow:6.2f} ms{ratios}")
    return median, slow


def small_requests(running, ours, bare):
    def with_new_belief():
        running.client.feedback(person="ana", kind="surprise", plan_id=seen, step=1, surprise=0.49)
        time.sleep(0.01)
        return ours(person="ana")

    seen = running.client.plan(person="ana").plan.id
    running.client.observe(plan_id=seen, step=1)
    times = {bare: [], ours: []}
    for _ in range(ROUNDS):
        for call, own in times.items():
            own += [call() for _ in range(CALLS)]
    base = show("bare rclpy service", times[bare])
    quiet = show("rescue, same belief, against bare", times[ours], base)
    fresh = show("rescue, new belief, against bare", [with_new_belief() for _ in range(300)], base)
    with ThreadPoolExecutor(1) as thread:
        search = thread.submit(running.client.plan, problem=hard_problem(), time_limit=30.0)
        same = []
        new = []
        while not search.done():
            same += [ours() for _ in range(CALLS)]
            new += [with_new_belief() for _ in range(CALLS // 10)]
    show("same belief in a search, against quiet", same, quiet)
    show("new belief in a search, against quiet", new, fresh)
    print(f"that search took {search.result().plan.seconds:.1f} s")


def time_limit(running, label, **fields):
    began = time.perf_counter()
    response = running.client.plan(time_limit=2.0, **fields)
    outcome = f"{len(response.plan.steps)} steps" if response.success else response.message
    print(f"2 s limit, {label}: {time.perf_counter() - began:.2f} s, {outcome}")


def main(large):
    isolate()
    with tempfile.TemporaryDirectory() as scratch:
        with running_node(scratch) as running, ros_context() as context:
            spawn = multiprocessing.get_context("spawn")
            peer = spawn.Process(target=serve_bare, args=[running.client.plan()], daemon=True)
            peer.start()
            node = rclpy.create_node("timer", context=context)
            executor = SingleThreadedExecutor(context=context)
            executor.add_node(node)
            ours = caller(executor, node, f"{running.client.name}/plan_active_explicable")
            bare = caller(executor, node, "/bare")
            time.sleep(5)  # the second worker starts meanwhile
            small_requests(running, ours, bare)
            peer.kill()
            time_limit(running, "60 rooms", problem=hard_problem(60))
        for path in large:
            with running_node(scratch, path) as running:
                time_limit(running, path)


if __name__ == "__main__":
    main(sys.argv[1:])
