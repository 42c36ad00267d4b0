"""PyTorch, CuPy and JAX, where they are installed, and on a card where there is one."""

import hashgrove
import numpy as np
import pytest

ROWS = np.random.default_rng(25).integers(0, 1 << 30, (1000, 777), dtype=np.int32)


@pytest.fixture(params=["torch:cpu", "jax:cpu", "torch:cuda", "jax:cuda", "cupy:cuda"])
def place(request):
    """A function that copies a NumPy array to a framework and a device."""
    name, device = request.param.split(":")
    framework = pytest.importorskip(name)
    places = {
        "torch": lambda array: framework.tensor(array, device=device),
        "jax": lambda array: framework.device_put(array, framework.devices(device)[0]),
        "cupy": lambda array: framework.asarray(array),
    }
    try:
        places[name](np.zeros(1, np.int32))
    except (AssertionError, RuntimeError) as missing:
        pytest.skip(f"{request.param} is not available: {missing}")
    return places[name]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_a_manifest_is_the_hosts(place):
    def views(rows):
        flat = rows.reshape(-1)
        return {
            "all": rows,
            "T": rows.T,
            "cut": rows[3:, ::2],
            "odd": flat[1:],
            "none": flat[:0],
            "0-d": flat[5:6].reshape(()),
        }

    for rows in ROWS, ROWS.view(np.uint8), (ROWS % 1000).astype(np.float16), ROWS > 1 << 29:
        assert hashgrove.tensor_manifest(views(place(rows))) == hashgrove.tensor_manifest(views(rows))


@pytest.mark.parametrize(
    ("scheme", "columns"), [("poseidon2-babybear", 777), ("rfc6962", 777), ("ssz", 8), ("bitcoin", 8)]
)
def test_a_tree_is_the_hosts(place, scheme, columns):
    ours, hosts = (hashgrove.tree(scheme, rows[:, :columns]) for rows in (place(ROWS), ROWS))
    assert (ours.root, ours.prove([0, 999])) == (hosts.root, hosts.prove([0, 999]))


def test_leaves_fill_a_mutable_array(place):
    out = place(np.zeros(32 << 14, np.uint8))
    if "jax" in type(out).__module__:
        with pytest.raises(hashgrove.InputError, match="read-only"):
            hashgrove.expand("ggm-chacha20", bytes(32), 14, out=out)
    else:
        hashgrove.expand("ggm-chacha20", bytes(32), 14, out=out)
        assert hashgrove.blake3(out) == hashgrove.blake3(hashgrove.expand("ggm-chacha20", bytes(32), 14))


def test_bfloat16_is_one_dtype_everywhere(torch):
    jax = pytest.importorskip("jax")
    ones = jax.numpy.ones(5, "bfloat16")
    parameter = torch.nn.Parameter(torch.ones(5, dtype=torch.bfloat16))
    (manifest,) = {hashgrove.tensor_manifest({"w": own}) for own in (ones, np.asarray(ones), parameter)}
    assert b'"bfloat16",[5]' in manifest


def test_a_lazy_view_has_its_own_values(torch):
    values = torch.tensor([1 + 2j, 3 - 4j])
    conjugates = values.numpy().conj()
    assert hashgrove.blake3_many([values.conj(), values.conj().imag]) == hashgrove.blake3_many(
        [conjugates, conjugates.imag]
    )


def test_a_tensor_without_dense_values_is_refused(torch):
    for tensor, cause in (torch.eye(3).to_sparse(), "sparse"), (torch.empty(3, device="meta"), "meta"):
        with pytest.raises(hashgrove.InputError, match=cause):
            hashgrove.blake3(tensor)


def test_a_side_stream_finishes_first(torch):
    if not torch.cuda.is_available():
        pytest.skip("there is no card")
    tensor = torch.zeros(4096, 4096, dtype=torch.int32, device="cuda")
    hashgrove.blake3(tensor)
    for value, view in enumerate([tensor, tensor.T], start=1):
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(500_000_000)
            tensor.fill_(value)
        assert hashgrove.blake3(view) == hashgrove.blake3(np.full(tensor.shape, value, np.int32))
    with pytest.raises(hashgrove.DeviceError, match="cpu backend"):
        hashgrove.Engine("cpu").blake3(tensor)
