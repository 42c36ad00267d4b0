"""The calls that hash."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeVar, overload

from . import _arrays, _manifest, _native
from ._arrays import Array
from ._errors import DeviceError, InputError
from ._native import PrivateKey, PublicKey, Signatures
from ._results import Tree, Verdicts

_Path = str | os.PathLike[str]
_Out = TypeVar("_Out", bound=Array)


class Engine:
    """Threads, a GPU and its compiled kernels. Make one and keep it; threads may share it.

    The module's own functions are the methods of a default one. Every call releases the GIL and honours Ctrl-C.

    Args:
        backend: Where work runs. `auto` takes a GPU when a job is large enough to gain by it.
        check: How far results are checked, as with the command's `--check`.
        devices: The GPUs to use, such as `"cuda:0,cuda:1"` or `"all"`.
        threads: The CPU's threads. By default there is one for each core.
        home: The folder for profiles, kernels and the ledger, in place of `HASHGROVE_HOME` or the platform's.
    """

    def __init__(
        self,
        backend: Literal["auto", "cuda", "wgpu", "cpu"] = "auto",
        check: Literal["auto", "sample", "twice"] = "auto",
        *,
        devices: str | None = None,
        threads: int | None = None,
        home: _Path | None = None,
    ) -> None:
        self._backend, self._check, self._devices, self._threads, self._home = (
            backend,
            check,
            devices,
            threads,
            home,
        )
        # By CUDA device, or None for what is on the host.
        self._natives: dict[int | None, _native.Engine] = {}
        # A default engine starts at its first use, so that importing the module leaves `fork` safe.
        if (backend, check, devices, threads) != ("auto", "auto", None, None):
            self._on(None)

    def __repr__(self) -> str:
        return f"hashgrove.Engine(backend={self._backend!r}, check={self._check!r})"

    def generate_key(
        self, scheme: str, path: _Path | None = None, *, seed: bytes | None = None
    ) -> PrivateKey:
        """Make a key, from the operating system's randomness unless there is a `seed`.

        With a `path` it is saved there, as by `PrivateKey.save`. A key of LMS, HSS, XMSS or XMSS^MT needs one.
        """
        return _native.generate_key(self._on(None), scheme, path, seed)

    def sign(
        self,
        key: PrivateKey,
        messages: Iterable[Array],
        *,
        context: bytes | None = None,
        prehash: str | None = None,
        deterministic: bool = False,
    ) -> Signatures:
        """Sign each message, in one batch. `context` and `prehash`, such as `"SHA2-256"`, are SLH-DSA's.

        A stateful key saves its state before it signs. If it cannot sign every message, it signs none.
        """
        borrowed = _arrays.items(messages, "messages", self._on)
        return _native.sign(self._for(borrowed), key, borrowed, (context, prehash), deterministic)

    def verify(
        self,
        key: PublicKey,
        messages: Iterable[Array],
        signatures: Signatures | Iterable[Array],
        *,
        context: bytes | None = None,
        prehash: str | None = None,
    ) -> Verdicts:
        """Return whether each signature is `key`'s on its message. What cannot be checked raises an exception."""
        borrowed = _arrays.items(messages, "messages", self._on)
        claimed = (
            signatures
            if isinstance(signatures, Signatures)
            else _arrays.items(signatures, "signatures", self._on)
        )
        return Verdicts(_native.verify(self._for(borrowed), key, borrowed, claimed, (context, prehash)))

    def signatures_left(self, key: PrivateKey) -> int | None:
        """Return how many more signatures a key can make, or None if they are not counted."""
        return _native.signatures_left(self._on(None), key)

    def split_key(self, key: PrivateKey, count: int, path: _Path) -> PrivateKey:
        """Move the last `count` unused indices of a stateful key to a new file, for a second machine or a backup."""
        return _native.split_key(self._on(None), key, count, path)

    def tree(
        self,
        scheme: str,
        leaves: Array | Sequence[Array],
        *,
        hashed: bool = False,
        height: int | None = None,
        mix_length: int | None = None,
    ) -> Tree:
        """Build a Merkle tree over the rows of a 2-d array, or over a list of leaves.

        A field's elements are 32-bit integers for BabyBear and KoalaBear, and 64-bit for Goldilocks.

        Args:
            hashed: The leaves are leaf digests already.
            height: Pad the tree with empty subtrees up to this height.
            mix_length: Mix this length into the root, as an SSZ list does.
        """
        options = (scheme, hashed, height, mix_length)
        if isinstance(leaves, (list, tuple)):
            each = _arrays.items(leaves, "leaves", self._on)
            return Tree(scheme, _native.build_tree(self._for(each), options, each, True), None)
        rows = _arrays.borrow(leaves, self._on)
        native = self._on(rows.device)
        if rows.device is None:
            return Tree(scheme, _native.build_tree(native, options, rows, True), None)
        root_only = _native.build_tree(native, options, rows, False)
        return Tree(scheme, root_only, lambda: _native.build_tree(native, options, rows, True))

    def verify_proofs(
        self,
        scheme: str,
        root: bytes,
        size: int,
        leaves: Iterable[Array],
        proofs: Iterable[tuple[int, Sequence[bytes]]],
        *,
        hashed: bool = False,
        height: int | None = None,
        mix_length: int | None = None,
    ) -> Verdicts:
        """Return whether each proof puts its leaf in the tree of `size` leaves under `root`.

        The root, the size, the options and the length of a field's leaf must be ones that you trust.
        """
        each, options = _arrays.items(leaves, "leaves", self._on), (scheme, hashed, height, mix_length)
        return Verdicts(_native.verify_proofs(self._for(each), options, root, size, each, list(proofs)))

    @overload
    def expand(
        self,
        scheme: str,
        seed: Array,
        depth: int,
        *,
        start: int | None = None,
        count: int | None = None,
        punctured: int | None = None,
    ) -> bytes: ...

    @overload
    def expand(
        self,
        scheme: str,
        seed: Array,
        depth: int,
        *,
        out: _Out,
        start: int | None = None,
        count: int | None = None,
        punctured: int | None = None,
    ) -> _Out: ...

    def expand(
        self,
        scheme: str,
        seed: Array,
        depth: int,
        *,
        out: Any = None,
        start: int | None = None,
        count: int | None = None,
        punctured: int | None = None,
    ) -> Any:
        """Return the leaves of a GGM tree side by side: all `2**depth`, or `count` of them from `start`.

        Args:
            out: A contiguous array of exactly their size in bytes, of any dtype, to fill and return.
            punctured: Take `seed` as the co-path that `puncture` gave for this index, whose leaf is then zeros.
        """
        borrowed = _arrays.borrow(seed, self._on)
        wanted = (scheme, borrowed, depth, punctured, start, count)
        if out is None:
            return _native.expand(self._on(borrowed.device), wanted)
        room = _arrays.borrow_to_write(out)
        _native.expand_into(self._for([room, borrowed]), wanted, room)
        return out

    def puncture(self, scheme: str, seed: Array, depth: int, index: int) -> bytes:
        """Return the co-path of leaf `index`: the `depth` seeds that give every leaf but that one."""
        borrowed = _arrays.borrow(seed, self._on)
        return _native.puncture(self._on(borrowed.device), scheme, borrowed, depth, index)

    def blake3(self, array: Array) -> bytes:
        """Return the BLAKE3 digest of an array's bytes in C order. One on a GPU is hashed there."""
        return self._digests([_arrays.borrow(array, self._on)])[0]

    def blake3_many(self, arrays: Iterable[Array]) -> list[bytes]:
        """Return the digest of each array. Those on one device go in one batch, whatever their sizes."""
        _arrays.check_is_several(arrays, "arrays")
        return self._digests([_arrays.borrow(array, self._on) for array in arrays])

    def tensor_manifest(self, tensors: Mapping[str, Array]) -> bytes:
        """Return a listing of each tensor's name, dtype, shape and BLAKE3, to sign and later compare.

        It is the same for the same weights on any device, in any framework and in any order.
        """
        if not hasattr(tensors, "items"):
            raise TypeError(
                f"expected names with their tensors, as in a state_dict, not {type(tensors).__name__}"
            )
        described = [self._describe(name, tensor) for name, tensor in tensors.items()]
        digests = self._digests([array for _, _, array in described])
        return _manifest.encode(
            _manifest.Entry(name, dtype, array.shape, digest.hex())
            for (name, dtype, array), digest in zip(described, digests, strict=True)
        )

    def _digests(self, arrays: list[_native.Array]) -> list[bytes]:
        digests = {}
        for device in {array.device for array in arrays}:
            own = [array for array in arrays if array.device == device]
            digests[device] = iter(_native.blake3_many(self._on(device), own))
        return [next(digests[array.device]) for array in arrays]

    def _for(self, items: Iterable[bytes | _native.Array]) -> _native.Engine:
        """Return the engine that can read all of these."""
        devices = (item.device for item in items if not isinstance(item, bytes))
        return self._on(next((device for device in devices if device is not None), None))

    def _on(self, device: int | None) -> _native.Engine:
        """Return the engine for what lies on a CUDA device, or else on the host."""
        if device is not None and self._backend in ("cpu", "wgpu"):
            raise DeviceError(f"the array is on cuda:{device}, which the {self._backend} backend cannot read")
        if self._devices is not None:
            device = None
        if device not in self._natives:
            devices = self._devices if device is None else f"cuda:{device}"
            started = _native.Engine(self._backend, devices, self._threads, self._check, self._home)
            self._natives.setdefault(device, started)
        return self._natives[device]

    def _describe(self, name: object, tensor: Array) -> tuple[str, str, _native.Array]:
        """Return a tensor's name and dtype as a manifest has them, and its memory."""
        if not isinstance(name, str):
            raise TypeError(f"a tensor's name is a str, not {name!r}")
        # JSON would read a pair of surrogates back as one character, which is another name.
        if any("\ud800" <= character <= "\udfff" for character in name):
            raise InputError(f"the name {name!r} is not valid Unicode")
        try:
            array = _arrays.borrow(tensor, self._on)
        except (DeviceError, InputError, TypeError) as error:
            raise type(error)(f"tensor {name!r}: {error}") from error
        dtype = _arrays.dtype_of(tensor, array)
        if dtype.startswith("'"):
            raise InputError(f"tensor {name!r}: its dtype, {dtype}, is not a little-endian number")
        return name, dtype, array
