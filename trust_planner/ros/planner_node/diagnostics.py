"""What the node counts about itself, and its message on /diagnostics."""

import threading
from collections import Counter, deque

import numpy as np
import psutil
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from trust_planner.service.service import Service

COUNTS = ("requests", "failed requests", "messages", "rejected messages")


class Diagnostics:
    """Safe across threads. It holds no person's id."""

    def __init__(self, name: str) -> None:
        self.broken_scenarios: dict[str, str] = {}
        self._name = name
        self._lock = threading.Lock()
        self._counts = Counter(dict.fromkeys(COUNTS, 0))
        self._reported_rejections = 0
        self._latencies: deque[float] = deque(maxlen=1000)
        self._reasons: deque[str] = deque(maxlen=5)
        self._process = psutil.Process()

    def request(self, seconds: float, success: bool) -> None:
        with self._lock:
            self._counts["requests"] += 1
            if not success:
                self._counts["failed requests"] += 1
            self._latencies.append(seconds)

    def message(self) -> None:
        with self._lock:
            self._counts["messages"] += 1

    def rejected(self, reason: str) -> None:
        with self._lock:
            self._counts["rejected messages"] += 1
            if reason not in self._reasons:
                self._reasons.appendleft(reason)

    def drop_reasons(self) -> None:
        with self._lock:
            self._reasons.clear()

    def status(self, service: Service | None, active: bool, waiting: int) -> DiagnosticStatus:
        with self._lock:
            values: dict[str, object] = {**self._counts, "waiting requests": waiting}
            rejected = self._counts["rejected messages"] - self._reported_rejections
            self._reported_rejections += rejected
            latencies = list(self._latencies)
            reasons = list(self._reasons)
        median, slow = np.percentile(latencies or [0.0], [50, 99]) * 1000
        values |= {"median latency (ms)": f"{median:.2f}", "p99 latency (ms)": f"{slow:.2f}"}
        values["node memory (MiB)"] = self._process.memory_info().rss >> 20
        values |= {f"rejection {number}": reason for number, reason in enumerate(reasons, 1)}
        values |= {f"scenario {name}": cause for name, cause in self.broken_scenarios.items()}
        level = DiagnosticStatus.OK
        summary = "active" if active else "not active"
        if rejected and reasons:
            level = DiagnosticStatus.WARN
            summary = f"rejected a message: {reasons[0]}"
        elif self.broken_scenarios:
            level = DiagnosticStatus.WARN
            summary = "a scenario does not load"
        if service:
            workers = service.pool.workers()
            values |= {
                "worker memory (MiB)": sum(worker.memory() for worker in workers) >> 20,
                "workers": len(workers),
                "busy workers": service.pool.busy,
                "renewed workers": service.pool.renewals,
                "open plans": service.recorder.open_plans,
                "waiting messages": service.recorder.waiting,
            }
            if error := service.recorder.error or service.pool.start_error:
                level = DiagnosticStatus.ERROR
                summary = error
        pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
        return DiagnosticStatus(level=level, name=self._name, message=summary, values=pairs)
