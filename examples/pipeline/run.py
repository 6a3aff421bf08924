"""Decode an image, resize it and view it in NumPy, with one library for each stage."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
import tvm_ffi


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build_dir", type=Path)
    parser.add_argument("image", help="a file in any format that OpenCV reads")
    parser.add_argument("--size", type=int, nargs=2, default=(224, 224), metavar=("W", "H"))
    arguments = parser.parse_args()
    decode, resize, to_tensor = (
        tvm_ffi.load_module(arguments.build_dir / f"{stage}.so")[stage]
        for stage in ("decode", "resize", "to_tensor")
    )

    frame = resize(decode(arguments.image), *arguments.size)
    pixels = np.from_dlpack(to_tensor(frame))

    print(f"The stages passed {frame['image']!r} and {frame['ready']!r}")
    print(f"NumPy sees {pixels.dtype} {pixels.shape}, mean BGR {pixels.mean(axis=(0, 1))}")


if __name__ == "__main__":
    main()
