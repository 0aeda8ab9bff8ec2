"""Brook kernels over streams and NumPy arrays, on vector units and GPUs.

    k = brook.compile("kernel void scale(float k, float a<>, out float b<>) { b = k * a; }")
    a = brook.Stream.from_numpy(numpy.arange(4, dtype=numpy.float32))
    b = brook.Stream(a.shape, "float")
    k.scale(2.0, a, b)
    b.numpy()

The manual is doc/python.md in Brook's source. Only the names in `__all__` are public.
"""

from ._errors import CompileError, CompileWarning, Error, RunError, ToolchainError
from ._kernel import Kernel
from ._module import Module, compile, load
from ._primitives import finish, scan, sort
from ._stream import Stream

__all__ = [
    "CompileError",
    "CompileWarning",
    "Error",
    "Kernel",
    "Module",
    "RunError",
    "Stream",
    "ToolchainError",
    "compile",
    "finish",
    "load",
    "scan",
    "sort",
]

# Tracebacks and pickles then name no private module.
for _name in __all__:
    globals()[_name].__module__ = __name__
