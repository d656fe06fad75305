"""How the kernel is compiled: as one function, once, and kept on disk."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

# Inner functions are only linked into the entry point, so they need no wrappers for Python, which are slow to build.
inner: Any = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)


def entry_point(function: Callable[..., None]) -> Any:
    # Numba notices changes to the function's own file only. Its cache is named after the function, so the name is
    # made to cover the files of the inner functions too.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    function.__qualname__ += "_" + hashlib.sha256(sources).hexdigest()[:12]
    try:
        return njit(function, error_model="numpy", no_cfunc_wrapper=True, cache=True)
    except RuntimeError:  # neither the package's folder nor the user's cache folder can be written to
        return njit(function, error_model="numpy", no_cfunc_wrapper=True)
