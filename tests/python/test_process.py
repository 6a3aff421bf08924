"""What could crash or hang, each in a process of its own."""

import textwrap

import pytest
from building import run_python


@pytest.fixture
def run(values_path):
    prelude = "import os, sys, threading, time, tvm_ffi\nfrom pytest import raises\n"
    prelude += "lib = tvm_ffi.load_module(sys.argv[1])\n"
    return lambda program: run_python(prelude + textwrap.dedent(program), values_path)


def test_import_is_light_and_leaves_signals_alone():
    loaded = run_python(
        """
        import sys
        def caught():
            return [line for line in open("/proc/self/status") if line.startswith("SigCgt")]
        import threading; threading.Thread().start()  # The C library catches a signal for this.
        signals, modules = caught(), set(sys.modules)
        import tvm_ffi
        assert caught() == signals
        print(*set(sys.modules) - modules)
        """
    )
    assert not set(loaded.split()) & {
        "torch",
        "numpy",
        "jax",
        "paddle",
        "ctypes",
        "typing",
        "json",
        "subprocess",
    }


def test_endless_recursion_through_callbacks(run):
    run("""
        import functools
        def again(_): return lib.apply(again, None)
        raises(RecursionError, again, None)
        sys.setrecursionlimit(10**7)
        threading.stack_size(1 << 20)
        results = []
        def deep():
            results.append(raises(RecursionError, again, None))
            loop = functools.partial(lib.apply)
            loop.__setstate__((lib.apply, (loop,), None, None))  # No Python frame at all.
            results.append(raises(RecursionError, loop, None))
        thread = threading.Thread(target=deep); thread.start(); thread.join()
        assert len(results) == 2
    """)


def test_nesting(run):
    run("""
        def nest(depth, width=1):
            value = [0]
            for _ in range(depth - 1): value = [value] * width
            return value
        assert len(lib.echo(nest(1000))) == 1
        raises(RecursionError, lib.echo, nest(1001)).match("more than 1000 deep")
        assert len(lib.echo(nest(200, 2))) == 2  # 2**200 paths through 200 lists.
        wide = [0] * 10**6; wide.append({"a": wide})
        raises(ValueError, lib.echo, wide).match("contains itself")
        class Endless:
            def __tvm_ffi_value__(self): return Endless()
        raises(RecursionError, lib.echo, Endless())
    """)


def test_very_deep_chains(run):
    run("""
        import copy, gc, pickle
        for make in (lambda v: tvm_ffi.Array([v]), lambda v: tvm_ffi.Dict({1: v})):
            chain = make(object())
            for _ in range(300_000): chain = make(chain)
            twin = copy.deepcopy(chain)
            assert twin == chain and hash(twin) == hash(chain)
            raises(RecursionError, pickle.dumps, chain)
            gc.collect()
            del chain, twin
        function = None
        for _ in range(300_000): function = tvm_ffi.convert(lambda inner=function: inner)
        del function
    """)


def test_threads_on_the_registry_and_on_containers(run):
    run("""
        sys.setswitchinterval(1e-6)
        items, table = tvm_ffi.List(), tvm_ffi.Dict()
        def work(me):
            for i in range(2000):
                name = f"threads.{me}.{i}"
                tvm_ffi.register_global_func(name, lambda i=i: i)
                assert tvm_ffi.get_global_func(name)() == i
                if i % 2: tvm_ffi.remove_global_func(name)
                items.extend([name, "scratch"]); items.remove("scratch")
                table[name] = table.setdefault(i, me)
                if i % 200 == 0: repr(items), hash(table), table == table
        from concurrent.futures import ThreadPoolExecutor
        list(ThreadPoolExecutor(4).map(work, range(4)))
        assert len(set(items)) == len(items) == 8000 and len(table) == 10000
        assert all(table[f"threads.{me}.{i}"] == table[i] for me in range(4) for i in range(2000))
        names = tvm_ffi.registry.list_global_func_names()
        assert sum(name.startswith("threads.") for name in names) == 4000
    """)


def test_fork_while_another_thread_raises(run):
    run("""
        def fail_forever():
            while True:
                raises(ValueError, lib.throw_below)
                tvm_ffi.remove_global_func("absent")
        threading.Thread(target=fail_forever, daemon=True).start()
        for _ in range(100):
            if (child := os.fork()) == 0:
                raises(ValueError, lib.throw_below)
                tvm_ffi.get_global_func("ffi.Array")
                os._exit(0)
            assert os.waitpid(child, 0)[1] == 0
    """)


def test_signal_interrupts_a_kernel(run):
    run("""
        import signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        raises(KeyboardInterrupt, lib.wait_for_signal)
    """)


@pytest.mark.parametrize(
    "program",
    [
        "daemon(lambda: lib.sleep(0.0001))",
        "daemon(lambda: lib.apply(lambda text: [text] * 3, 'some long text'))",
        "daemon(lambda: lib.catch_error(lambda: time.sleep(0.0001) or 1 / 0))",
        "daemon(lambda: lib.apply_on_thread(abs, 1))",
        "daemon(lib.wait_for_signal)",
        "lib.call_forever(lambda: None)",
        "lib.call_until_joined_at_exit(lambda: time.sleep(0.001))",
        "lib.keep([object(), len, ValueError(), memoryview(bytearray(4))])",
        "import producer; lib.keep(producer.Producer())",
    ],
)
def test_exit_status_is_zero(run, program):
    for _ in range(4):
        printed = run(f"""
            def daemon(call):
                def forever():
                    while True: call()
                threading.Thread(target=forever, daemon=True).start()
            {program}
            time.sleep(0.02)
            print("done")
        """)
        assert printed == "done"


def test_callback_after_exit_is_an_error(run):
    assert "after the interpreter has exited" in run("lib.call_at_exit(print)")


def test_exit_functions_may_still_use_native_threads(values_path):
    program = """
        import atexit, sys
        atexit.register(lambda: print(lib.apply_on_thread(abs, -3)))
        import tvm_ffi
        lib = tvm_ffi.load_module(sys.argv[1])
    """
    assert run_python(program, values_path) == "3"
