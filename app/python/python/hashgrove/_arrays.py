"""Borrowing the memory of any framework's array, without importing that framework."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeAlias

from . import _native
from ._errors import DeviceError, Error, InputError


class _Buffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


class _DLPack(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


Array: TypeAlias = _Buffer | _DLPack
"""Anything with the buffer protocol or DLPack, on the host or on a CUDA device."""

_EngineOn: TypeAlias = Callable[[int | None], _native.Engine]

# DLPack's types of device.
_ON_HOST = (1, 3)
_ON_CUDA = (2, 13)
_OTHERS = {4: "OpenCL", 7: "Vulkan", 8: "Metal", 10: "ROCm", 11: "ROCm", 14: "oneAPI", 15: "WebGPU"}
_LEGACY_DEFAULT_STREAM = 1


def borrow(array: Any, engine_on: _EngineOn) -> _native.Array:
    """Borrow an array to read. A strided one on a GPU is first packed there, by its own framework."""
    if _is_torch(array):
        _check_has_values(array)
        array = array.detach().resolve_conj().resolve_neg()
    elif _has_numpy_extension_dtype(array):
        array = array.view(f"u{array.dtype.itemsize}")
    borrowed = _export(array)
    if borrowed.device is None or borrowed.is_contiguous:
        return borrowed
    pack = getattr(array, "contiguous", None) or getattr(array, "copy", None)
    if pack is None:
        return borrowed
    # The framework would wait only for its current stream.
    _native.wait_for_device(engine_on(borrowed.device), borrowed)
    return _export(pack())


def borrow_to_write(array: Any) -> _native.Array:
    """Borrow an array's own memory."""
    if _is_torch(array):
        _check_has_values(array)
    # JAX's arrays are immutable, which DLPack before version 1 cannot say.
    if hasattr(array, "at"):
        raise InputError("out is read-only")
    return _export(array)


def dtype_of(array: Any, borrowed: _native.Array) -> str:
    """Return the name of an array's dtype, which is the same in every framework."""
    return str(array.dtype.name) if _has_numpy_extension_dtype(array) else borrowed.dtype


def items(given: Iterable[Array], what: str, engine_on: _EngineOn) -> list[bytes | _native.Array]:
    """Borrow each of several messages, signatures or leaves."""
    check_is_several(given, what)
    return [item if isinstance(item, bytes) else borrow(item, engine_on) for item in given]


def check_is_several(given: object, what: str) -> None:
    """Refuse one string of bytes, whose items would be numbers."""
    if isinstance(given, (bytes, bytearray, str)):
        raise TypeError(
            f"{what} must be a sequence of bytes or arrays, not one {type(given).__name__} object"
        )


def _export(array: Any) -> _native.Array:
    name = type(array).__name__
    try:
        return _native.Array.from_buffer(array)
    except Error:
        raise
    except (BufferError, TypeError, ValueError) as refusal:
        if not hasattr(array, "__dlpack__"):
            raise TypeError(f"expected bytes or a dense array, not {name}: {refusal}") from None
    try:
        return _native.Array.from_dlpack(_capsule_of(array))
    except Error:
        raise
    except (BufferError, RuntimeError, ValueError) as refusal:
        raise InputError(f"this {name} does not lend its memory: {refusal}") from refusal


def _capsule_of(array: Any) -> object:
    kind, _ = array.__dlpack_device__()
    if kind not in _ON_HOST + _ON_CUDA:
        device = _OTHERS.get(kind, f"DLPack type {int(kind)}")
        raise DeviceError(f"the array is on a device of {device}, and only the host's and CUDA's can be read")
    # Told of a stream, a framework queues any work that it still owes the array.
    options = {"stream": _LEGACY_DEFAULT_STREAM} if kind in _ON_CUDA else {}
    try:
        return array.__dlpack__(max_version=(1, 1), **options)
    except TypeError:
        return array.__dlpack__(**options)


def _is_torch(array: object) -> bool:
    return hasattr(array, "resolve_neg")


def _check_has_values(tensor: Any) -> None:
    if tensor.is_meta:
        raise InputError("a meta tensor has no values")
    if str(tensor.layout) != "torch.strided":
        raise InputError(f"the tensor is sparse or not strided ({tensor.layout}); make it dense first")


def _has_numpy_extension_dtype(array: Any) -> bool:
    """Tell a NumPy array of bfloat16 or the like, which neither protocol exports."""
    return (
        hasattr(array, "__array_interface__") and getattr(getattr(array, "dtype", None), "isbuiltin", 0) == 2
    )
