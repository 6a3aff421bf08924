"""Call add_one on NumPy arrays. Usage: python load_numpy.py BUILD_DIR."""

import sys
from pathlib import Path

import numpy as np
import tvm_ffi

library = tvm_ffi.load_module(Path(sys.argv[1]) / "add_one_cpu.so")
x = np.array([1, 2, 3, 4], dtype=np.float32)
y = np.zeros_like(x)
library.add_one(x, y)
np.testing.assert_array_equal(y, x + 1)
print("NumPy:", y.tolist())
