"""Call add_one on Paddle tensors. Usage: python load_paddle.py BUILD_DIR."""

import sys
from pathlib import Path

import numpy as np
import paddle
import tvm_ffi

build_dir = Path(sys.argv[1])


def add_one_on(device: str) -> str:
    path = build_dir / f"add_one_{device}.so"
    if device == "cuda" and not path.exists():
        return "cuda left out, as the build found no CUDA compiler"
    paddle.set_device("gpu" if device == "cuda" else "cpu")
    x = paddle.to_tensor([1, 2, 3, 4], dtype="float32")
    y = paddle.zeros_like(x)
    tvm_ffi.load_module(path).add_one(x, y)
    np.testing.assert_array_equal(y.numpy(), x.numpy() + 1)
    return f"{y.tolist()} on {device}"


has_gpu = paddle.is_compiled_with_cuda() and paddle.device.cuda.device_count() > 0
devices = ["cpu", "cuda"] if has_gpu else ["cpu"]
print("Paddle:", "; ".join(map(add_one_on, devices)))
