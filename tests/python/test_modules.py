"""Loading libraries, the global registry, and the package's paths."""

import gc
import json
import os
import shutil
import subprocess
import sys
import types
from pathlib import Path

import pytest
import tvm_ffi
from building import compile_text, run_python
from tvm_ffi import libinfo


def constant_library(path, value):
    source = """
        #include <tvm/ffi/c_api.h>
        extern "C" int __tvm_ffi_get(void*, const TVMFFIAny*, int32_t, TVMFFIAny* result) {
          result->type_index = kTVMFFIInt;
          result->v_int64 = VALUE;
          return 0;
        }
    """
    return compile_text(source, path, f"-DVALUE={value}")


def test_looking_up_functions(lib):
    assert lib.add is lib.add and lib["add"] is not lib["add"]
    assert (lib(1, 2), lib.kind, lib.is_runnable(), lib.add.__name__) == (3, "library", True, "add")
    assert lib.implements_function("add") and not hasattr(lib, "absent")
    pytest.raises(AttributeError, lib.__getitem__, "absent").match("absent")
    pytest.raises(ValueError, lib.__getitem__, 0)
    pytest.raises(ValueError, lib.get_function, "add\0other").match("NUL")
    pytest.raises(RuntimeError, lib.write_to_file, "out.so").match("does not support")


def test_metadata(lib, kernels):
    schema = json.loads(lib.get_function_metadata("add")["type_schema"])
    assert schema == {"type": "ffi.Function", "args": [{"type": "int"}] * 3}
    assert (lib.get_function_doc("add"), kernels.get_function_metadata("add_one")) == (
        "The sum.",
        None,
    )


def test_imports(lib, tmp_path):
    outer = tvm_ffi.load_module(constant_library(tmp_path / "outer.so", 1))
    outer.import_module(lib)
    assert list(outer.imports) == [lib] and not outer.implements_function("add")
    assert outer.get_function("add", query_imports=True)(1, 2) == 3
    pytest.raises(RuntimeError, lib.import_module, outer).match("Cyclic")
    outer.clear_imports()
    assert not outer.imports


@pytest.mark.parametrize(
    "name", ["libk.so.1", "libk.so.1.2", "k.so", "a b$c é.so", os.fsdecode(b"\xff.so")], ids=ascii
)
def test_file_names(tmp_path, monkeypatch, name):
    constant_library(tmp_path / "built.so", 5).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    for path in (name, tmp_path / name):
        assert tvm_ffi.load_module(path).get() == 5


def test_files_that_cannot_be_loaded(tmp_path):
    (tmp_path / "text.so").write_text("not a library" * 10)
    (tmp_path / "folder.so").mkdir()
    compile_text("void absent(); void f() { absent(); }", tmp_path / "undefined.so")
    causes = {
        "missing.so": "No such file",
        "text.so": "ELF",
        "folder.so": "regular file",
        "undefined.so": "absent",
        "k": "extension",
        "k.txt": "no loader",
    }
    for name, cause in causes.items():
        pytest.raises(RuntimeError, tvm_ffi.load_module, tmp_path / name).match(cause)
    pytest.raises(ValueError, tvm_ffi.load_module, "a.so\0b.so").match("NUL")


def test_truncated_library(tmp_path, values_path):
    program = """
        import pathlib, sys, pytest, tvm_ffi
        whole = pathlib.Path(sys.argv[1]).read_bytes()
        for size in (0, 20, 100, 1000, 5000, 50000):
            pathlib.Path("cut.so").write_bytes(whole[:size])
            pytest.raises(RuntimeError, tvm_ffi.load_module, "cut.so").match("truncated|too short")
    """
    run_python(program, values_path, cwd=tmp_path)


def test_replaced_file_runs_the_new_code(tmp_path):
    path = tmp_path / "k.so"
    modules = []
    for value in range(3):
        constant_library(tmp_path / "new.so", value).replace(path)
        modules.append(tvm_ffi.load_module(path))
    os.utime(path, (1, 1))
    assert [module.get() for module in [*modules, tvm_ffi.load_module(path)]] == [0, 1, 2, 2]


def test_file_overwritten_in_place_is_refused(tmp_path):
    program = """
        import os, shutil, sys, pytest, tvm_ffi
        tvm_ffi.load_module(sys.argv[1])
        shutil.copyfile(sys.argv[2], sys.argv[1])
        pytest.raises(RuntimeError, tvm_ffi.load_module, sys.argv[1]).match("overwritten in place")
    """
    run_python(
        program, constant_library(tmp_path / "a.so", 1), constant_library(tmp_path / "b.so", 2)
    )


def test_function_outlives_its_module(tmp_path):
    get = tvm_ffi.load_module(constant_library(tmp_path / "k.so", 9), keep_module_alive=False).get
    gc.collect()
    assert get() == 9


def test_two_libraries_register_one_name(tmp_path):
    source = """
        #include <tvm/ffi/function.h>
        using tvm::ffi::Function;
        TVM_FFI_STATIC_INIT_BLOCK() {
          Function::SetGlobal(OWN, Function::FromTyped([] { return 0; }));
          Function::SetGlobal("clash.shared", Function::FromTyped([] { return OWN; }));
        }
    """
    first, second = (
        compile_text(source, tmp_path / f"{name}.so", f'-DOWN="clash.{name}"')
        for name in ("first", "second")
    )
    tvm_ffi.load_module(first)
    for _ in range(2):
        pytest.raises(RuntimeError, tvm_ffi.load_module, second).match("clash.shared")
    assert tvm_ffi.get_global_func("clash.shared")() == "clash.first"
    assert tvm_ffi.get_global_func("clash.second", allow_missing=True) is None


def test_system_library(tmp_path):
    source = """
        #include <tvm/ffi/extra/c_env_api.h>
        static int Seven(void*, const TVMFFIAny*, int32_t, TVMFFIAny* result) {
          result->type_index = kTVMFFIInt;
          result->v_int64 = 7;
          return 0;
        }
        int status = TVMFFIEnvModRegisterSystemLibSymbol("__tvm_ffi_own_seven", (void*)Seven);
    """
    tvm_ffi.load_module(compile_text(source, tmp_path / "system.so"))
    assert tvm_ffi.system_lib("own_").seven() == tvm_ffi.system_lib().own_seven() == 7


def test_global_functions(monkeypatch):
    @tvm_ffi.register_global_func("registry.double")
    def double(n):
        return 2 * n

    assert tvm_ffi.get_global_func("registry.double").same_as(double)
    assert tvm_ffi.get_global_func_metadata("registry.double") == {}
    pytest.raises(RuntimeError, tvm_ffi.register_global_func, "registry.double", abs).match(
        "already"
    )
    tvm_ffi.register_global_func("registry.double", abs, override=True)

    monkeypatch.setitem(sys.modules, "target", types.ModuleType("target"))
    tvm_ffi.init_ffi_api("registry", "target")
    assert sys.modules["target"].double(-2) == 2
    for _ in range(2):
        tvm_ffi.remove_global_func("registry.double")
    pytest.raises(ValueError, tvm_ffi.get_global_func, "registry.double").match("registry.double")


def config(*options):
    command = [sys.executable, "-X", "importtime", "-m", "tvm_ffi.config", *options]
    return subprocess.run(command, check=True, capture_output=True, text=True)


def test_config():
    result = config("--libs", "--libfiles", "--cmakedir", "--includedir", "--cython-lib-path")
    include, cmake, library, extension, libs = result.stdout.splitlines()
    files = [
        Path(include, "tvm/ffi/c_api.h"),
        Path(cmake, "tvm_ffi-config.cmake"),
        Path(library),
        Path(extension),
    ]
    assert all(file.is_file() for file in files) and libs == "-ltvm_ffi"
    assert "tvm_ffi._core" not in result.stderr or sys.version_info < (3, 10)
    assert "--cxxflags" in config().stdout


def test_finding_libraries(tmp_path, tensors_path):
    shutil.copy(tensors_path, tmp_path / "libfound.so")
    assert libinfo.load_lib_module(
        "absent", "found", extra_lib_paths=[tmp_path]
    ).implements_function("add_one")
    pytest.raises(RuntimeError, libinfo.load_lib_module, "absent", "found").match("libfound.so")
    pytest.raises(TypeError, libinfo.load_lib_module, "absent", "found", extra_lib_paths=["text"])
    assert (
        libinfo.load_lib_ctypes("apache-tvm-ffi", "tvm_ffi", "RTLD_GLOBAL")._handle
        == tvm_ffi.LIB._handle
    )
