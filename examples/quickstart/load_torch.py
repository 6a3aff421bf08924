"""Call add_one on PyTorch tensors. Usage: python load_torch.py BUILD_DIR."""

import sys
from pathlib import Path

import torch
import tvm_ffi

build_dir = Path(sys.argv[1])


def add_one_on(device: str) -> str:
    path = build_dir / f"add_one_{device}.so"
    if device == "cuda" and not path.exists():
        return "cuda left out, as the build found no CUDA compiler"
    x = torch.tensor([1, 2, 3, 4], dtype=torch.float32, device=device)
    y = torch.zeros_like(x)
    tvm_ffi.load_module(path).add_one(x, y)
    torch.testing.assert_close(y, x + 1)
    return f"{y.tolist()} on {device}"


devices = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
print("PyTorch:", "; ".join(map(add_one_on, devices)))
