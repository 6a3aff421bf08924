"""examples/pipeline, built as its README says."""

from __future__ import annotations

import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tvm_ffi

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "pipeline"
# Each pixel fills a 2 x 2 block of the file, so halving the image gives these back.
PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 3), dtype=np.uint8)


def output_of(*command: str | Path) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


@pytest.fixture(scope="module")
def build_dir(require, tmp_path_factory) -> Path:
    cmake = shutil.which("cmake", path=os.path.dirname(sys.executable)) or shutil.which("cmake")
    require(cmake, "CMake is not installed")
    for module in ("core", "imgproc", "imgcodecs"):
        headers = Path("/usr").glob(f"include/opencv4/opencv2/{module}.hpp")
        require(any(headers), f"libopencv-{module}-dev is not installed")
    folder = tmp_path_factory.mktemp("pipeline")
    package = output_of(sys.executable, "-m", "tvm_ffi.config", "--cmakedir")
    warnings = "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror"
    output_of(cmake, "-S", EXAMPLE, "-B", folder, f"-Dtvm_ffi_DIR={package}", warnings)
    output_of(cmake, "--build", folder)
    return folder


@pytest.fixture(scope="module")
def stages(build_dir) -> SimpleNamespace:
    names = ("decode", "resize", "to_tensor")
    return SimpleNamespace(**{n: tvm_ffi.load_module(build_dir / f"{n}.so")[n] for n in names})


@pytest.fixture
def image(tmp_path) -> str:
    path = tmp_path / "image.ppm"
    path.write_bytes(b"P6 16 12 255\n" + PIXELS.repeat(2, axis=0).repeat(2, axis=1).tobytes())
    return str(path)


def test_the_script_runs(build_dir, image):
    output = output_of(sys.executable, EXAMPLE / "run.py", build_dir, image, "--size", "4", "3")
    assert "Box<cv::Mat> and Box<std::shared_future<void>>" in output
    assert "uint8 (3, 4, 3)" in output


def test_the_pixels_outlive_the_frame(stages, image):
    pixels = np.from_dlpack(stages.to_tensor(stages.resize(stages.decode(image), 8, 6)))
    gc.collect()
    np.testing.assert_array_equal(pixels[:, :, ::-1], PIXELS)


def test_numpy_sees_the_memory_of_the_mat(stages, image):
    frame = stages.decode(image)
    first, second = (np.from_dlpack(stages.to_tensor(frame)) for _ in range(2))
    assert first.ctypes.data == second.ctypes.data


def test_boxes_pass_through_a_python_dict(stages, image):
    frame = dict(stages.decode(image))
    assert tuple(stages.to_tensor(frame).shape) == (12, 16, 3)
    with pytest.raises(TypeError, match=r"`Box<std::shared_future<void>>` to `Box<cv::Mat>`"):
        stages.to_tensor({**frame, "image": frame["ready"]})


def test_the_event_carries_an_error_to_the_last_stage(stages, tmp_path):
    frame = stages.resize(stages.decode(str(tmp_path / "absent.png")), 8, 6)
    with pytest.raises(ValueError, match=r"Cannot decode .*absent\.png"):
        stages.to_tensor(frame)
