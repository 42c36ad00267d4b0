"""Signals, threads and `fork`."""

import doctest

import hashgrove
import pytest


def test_the_modules_example_runs():
    assert doctest.testmod(hashgrove) == (0, 4)


@pytest.mark.parametrize("option", ["backend", "check", "devices"])
def test_an_unknown_option_is_named(option):
    with pytest.raises(hashgrove.InputError, match="nonsense"):
        hashgrove.Engine(**{option: "nonsense"})


@pytest.mark.parametrize(
    "work", ["engine.sign(key, [b''] * 100_000)", "engine.generate_key('xmss-sha2-20-512', 'big')"]
)
def test_ctrl_c_ends_hours_of_work(run_script, work):
    # The timer's thread needs the GIL to send it.
    printed = run_script(f"""
        import os, signal, threading, hashgrove
        signal.signal(signal.SIGINT, signal.default_int_handler)
        engine = hashgrove.Engine("cpu", threads=1)
        key = engine.generate_key("slh-dsa-shake-128s")
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {work}
        except KeyboardInterrupt:
            print(os.listdir(), engine.blake3(b"abc")[:2].hex())
    """)
    assert printed == "[] 6437\n"


def test_a_forked_child_gets_an_error_or_its_own_engine(run_script):
    printed = run_script("""
        import os, sys, hashgrove
        def in_child(work):
            if os.fork() == 0:
                try:
                    print(len(work()))
                except hashgrove.ForkError as error:
                    print(str(error).partition(" belongs")[0])
                sys.exit()
            assert os.wait()[1] == 0
        in_child(lambda: hashgrove.blake3(b""))
        key = hashgrove.generate_key("lms-sha256-m32-h5-w4", "key")
        in_child(lambda: hashgrove.blake3(b""))
        in_child(lambda: hashgrove.Engine("cpu").sign(key, [b""]))
        in_child(lambda: hashgrove.Engine("cpu").sign(hashgrove.load_key("key"), [b""]))
    """)
    assert printed.splitlines() == ["32", "this engine", "this stateful key", "1"]
