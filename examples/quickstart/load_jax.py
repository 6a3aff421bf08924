"""Call add_one on a JAX array. Usage: python load_jax.py BUILD_DIR."""

import sys
from pathlib import Path

import jax
import numpy as np
import tvm_ffi

library = tvm_ffi.load_module(Path(sys.argv[1]) / "add_one_cpu.so")
with jax.default_device(jax.devices("cpu")[0]):
    x = jax.numpy.array([1, 2, 3, 4], dtype=np.float32)
y = np.zeros(x.shape, dtype=np.float32)  # JAX arrays are immutable, so NumPy holds the output.
library.add_one(x, y)
np.testing.assert_array_equal(y, x + 1)
print("JAX:", y.tolist())
