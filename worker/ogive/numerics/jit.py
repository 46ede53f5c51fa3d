"""How kernels are compiled, and where their machine code is kept.

Declaring a kernel costs nothing. numba is imported, and the kernel compiled or loaded, when it is
first called, so a run waits only for the kernels it uses. The API never compiles: the few that it
needs, to draw a stored fit, it runs as the plain Python that they are.
"""

import hashlib
import os
import threading
from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast

import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

LANES = 8  # the numbers in the widest vector, and in a cache line

_LEND_CONSTANTS = ("numerics", "models")  # folders whose other files do so to kernels
_NUMBA_SETTINGS = threading.Lock()


@cache
def cache_folder() -> Path:
    """One folder for each state of the kernels' source, and each kind of processor.

    numba does not notice an edit to a kernel or a constant that is used from another file,
    and would go on running the old code.
    """
    import numba
    from numba.core.registry import cpu_target

    # What numba itself keys its cache on: the system, the processor's name and its features.
    processor = cpu_target.target_context.codegen().magic_tuple()
    digest = hashlib.sha256(repr((numba.__version__, processor)).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if b"@kernel" in source or path.parent.name in _LEND_CONSTANTS:
            digest.update(bytes(path) + source)
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("ogive")
    return Path(root) / digest.hexdigest()[:16]


class Kernel:
    interpreted: ClassVar[bool] = False  # set by a process that must stay free of numba

    def __init__(
        self,
        function: Callable[..., Any],
        options: dict[str, Any],
        plain: Callable[..., Any] | None = None,
    ) -> None:
        self.function, self.options, self.plain = function, options, plain or function

    def __call__(self, *arguments: Any) -> Any:
        return (self.plain if self.interpreted else self.compiled)(*arguments)

    @cached_property
    def compiled(self) -> Any:
        """For calls from Python. Its machine code is kept, with that of the kernels it calls."""
        import numba

        # numba fixes a kernel's folder here; the host program's own kernels keep theirs.
        settings = vars(numba.config)
        with _NUMBA_SETTINGS:
            host_folder, settings["CACHE_DIR"] = settings["CACHE_DIR"], str(cache_folder())
            try:
                return numba.njit(cache=True, **self.options)(self.function)
            finally:
                settings["CACHE_DIR"] = host_folder

    @cached_property
    def _numba_type_(self) -> Any:
        """For calls from other kernels."""
        from ogive.numerics.subroutines import subroutine

        return subroutine(self.function, self.options)


def kernel(
    *,
    allocates: bool = False,
    inline: bool = False,
    sums: bool = False,
    plain: Callable[..., Any] | None = None,
) -> Callable[[Function], Function]:
    """Compile a function: use as `@kernel()`.

    `inline` is for the small parts of a loop that is to vectorise. `sums` lets a sum be reordered
    to the same end; its loop must write to no array, or the order would depend on where that lies
    in memory. Only a kernel that `allocates` arrays, or is handed a new one, counts references to
    them, which is slow in a hot loop. `plain` is NumPy's way to the same result, for where it is
    interpreted.
    """
    options = {
        "nogil": True,  # the worker's heartbeat thread must run meanwhile
        "error_model": "numpy",
        "forceinline": inline,
        "_nrt": allocates,
        # Never "nnan" or "ninf": they would compile away the checks for such values.
        "fastmath": {"contract", "reassoc"} if sums else {"contract"},
    }
    return cast(Callable[[Function], Function], partial(Kernel, options=options, plain=plain))


class _Indices:
    """`range`, for a loop without branches, which NumPy does in one turn if it is interpreted."""

    def __call__(self, count: int) -> Any:
        return [slice(count)]

    @cached_property
    def _numba_type_(self) -> Any:
        from numba.core.registry import cpu_target

        # A kernel that returned the range would hide its step, and the loop would not vectorise.
        return cpu_target.typing_context.resolve_value_type(range)


indices = _Indices()
