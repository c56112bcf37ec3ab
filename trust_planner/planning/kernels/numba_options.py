"""All that is used of numba's private parts. They are for speed alone, and a numba that lacks one
does without it."""

from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.registry import cpu_target
from numba.core.runtime.nrt import rtsys

WITHOUT_RUNTIME = {"_nrt": False} if hasattr(cpu_target.options, "_nrt") else {}
"""Without its memory runtime numba counts no references, which would cost more than the work."""

_KNOWN_VERSIONS = range(60, 69)


class _WithoutCallees(CompileResultCacheImpl):
    """Kernels touch no Python object, so the modules of what they call need not be imported."""

    def reduce(self, result: Any) -> tuple[Any, ...]:
        *parts, _callees_environments = result._reduce()
        return *parts, ()


class _QuickCache(FunctionCache):
    """numba's own loads its whole compiler first, which takes longer than a small plan command."""

    _impl_class = _WithoutCallees

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)  # type: ignore[no-untyped-call]


def load_quickly(kernel: Any) -> None:
    if numba.version_info.major == 0 and numba.version_info.minor in _KNOWN_VERSIONS:
        kernel._cache = _QuickCache(kernel.py_func)  # type: ignore[no-untyped-call]
