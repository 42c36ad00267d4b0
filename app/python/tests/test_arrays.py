"""Every kind of array gives the answer of its bytes in C order, or an exception that names the cause."""

import array
import ctypes
import mmap

import blake3
import hashgrove
import ml_dtypes
import numpy as np
import pytest


class Lender:
    """An array that has only DLPack."""

    def __init__(self, inner, device=(1, 0)):
        self.inner, self.device = inner, device

    def __dlpack__(self, stream=None, **options):
        return self.inner.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.device


class OldLender(Lender):
    """The same, from before DLPack had versions."""

    def __dlpack__(self, stream=None):
        return self.inner.__dlpack__()


CUBE = np.random.default_rng(25).integers(0, 1 << 16, (7, 33, 130), dtype=np.uint16)
VIEWS = {
    "whole": CUBE,
    "transposed": CUBE.T,
    "permuted": CUBE.transpose(1, 0, 2),
    "stepped": CUBE[::2, 1::3, ::5],
    "reversed": CUBE[::-1, :, ::-1],
    "cropped": CUBE[1:, 2:, :],
    "one row": CUBE[3:4, 5:6, :],
    "repeated": np.lib.stride_tricks.as_strided(CUBE, (5, 130), (0, 2)),
    "0-d": np.array(1.5),
    "empty": CUBE[:, :0].T,
    "bool": CUBE > 999,
    "complex": CUBE.astype(np.complex64)[:, ::2],
}


def expected(data):
    return blake3.blake3(data).digest()


@pytest.mark.parametrize("lend", [np.asarray, Lender, OldLender])
@pytest.mark.parametrize("name", VIEWS)
def test_a_view_is_hashed_in_c_order(name, lend):
    assert hashgrove.blake3(lend(VIEWS[name])) == expected(VIEWS[name].tobytes())


def test_other_buffers_go_in_one_batch():
    bfloat16 = CUBE.view(ml_dtypes.bfloat16).T
    simple = [
        b"",
        bytearray(b"abc"),
        memoryview(b"abcdef")[::-2],
        array.array("I", [1, 2]),
        (ctypes.c_int * 3)(7),
    ]
    buffers = [*simple, mmap.mmap(-1, 3_000_000), np.float32(2), CUBE.astype(">u2")]
    digests = [expected(bytes(memoryview(own))) for own in buffers]
    assert hashgrove.blake3_many([*buffers, bfloat16]) == [*digests, expected(CUBE.T.tobytes())]
    assert hashgrove.blake3_many([]) == []


@pytest.mark.parametrize(
    ("given", "error", "cause"),
    [
        ("text", TypeError, "not str"),
        ([1, 2], TypeError, "not list"),
        (np.array([object()]), hashgrove.InputError, "object"),
        (np.zeros(2, [("a", "i4"), ("b", "O")]), hashgrove.InputError, "object"),
        (np.zeros(2, "datetime64[s]"), hashgrove.InputError, "does not lend"),
        (np.broadcast_to(np.uint8(1), (1 << 30, 1 << 30)), hashgrove.InputError, "no memory"),
        (Lender(CUBE, (10, 0)), hashgrove.DeviceError, "ROCm"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_dense_array_is_refused(given, error, cause):
    with pytest.raises(error, match=cause):
        hashgrove.blake3(given)


def test_ggm_leaves_fill_an_array():
    seed = bytes(range(32))
    leaves = hashgrove.expand("ggm-chacha20", seed, 3)
    assert leaves[6 * 32 : 7 * 32].hex() == "1777d2a010ad51d5c69317ae2a50238cd26108686b79776d8d7b301ce831cce7"
    for lend in np.asarray, Lender:
        out = np.zeros((8, 4), np.uint64)
        lent = lend(out)
        assert hashgrove.expand("ggm-chacha20", seed, 3, out=lent) is lent
        assert out.tobytes() == leaves
    assert hashgrove.expand("ggm-chacha20", seed, 3, start=2, count=3) == leaves[64:160]
    copath = hashgrove.puncture("ggm-chacha20", seed, 3, 0)
    assert hashgrove.expand("ggm-chacha20", copath, 3, punctured=0) == bytes(32) + leaves[32:]


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        (bytes(256), "read-only"),
        (Lender(np.frombuffer(bytes(256), np.uint8)), "read-only"),
        (np.zeros((32, 8), np.uint8).T, "not contiguous"),
        (bytearray(255), "256 bytes, and the buffer 255"),
    ],
    ids=["bytes", "flagged", "strided", "short"],
)
def test_an_unfit_out_is_refused(out, cause):
    with pytest.raises(hashgrove.InputError, match=cause):
        hashgrove.expand("ggm-chacha20", bytes(32), 3, out=out)
