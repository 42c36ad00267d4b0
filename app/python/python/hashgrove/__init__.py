"""Hash trees on GPUs: post-quantum signatures, Merkle trees, GGM trees, and BLAKE3 of tensors where they lie.

>>> import hashgrove
>>> key = hashgrove.generate_key("slh-dsa-sha2-128f")
>>> signatures = hashgrove.sign(key, [b"first", b"second"])
>>> hashgrove.verify(key.public_key, [b"first", b"forged"], signatures)
[True, False]

An array is anything with the buffer protocol or DLPack, on the host or on a CUDA device.
"""

from collections.abc import Sequence as _Sequence

from . import _native
from ._arrays import Array
from ._engine import Engine
from ._errors import DeviceError, Error, ForkError, InputError, InvalidError, KeySpentError
from ._manifest import differing_tensors
from ._native import PrivateKey, PublicKey, Signatures, load_key, load_public_key
from ._results import Proof, Tree, Verdicts

__version__ = _native.VERSION
__all__ = [
    "Array",
    "DeviceError",
    "Engine",
    "Error",
    "ForkError",
    "InputError",
    "InvalidError",
    "KeySpentError",
    "PrivateKey",
    "Proof",
    "PublicKey",
    "Signatures",
    "Tree",
    "Verdicts",
    "blake3",
    "blake3_many",
    "differing_tensors",
    "expand",
    "generate_key",
    "load_key",
    "load_public_key",
    "puncture",
    "sign",
    "signatures_left",
    "split_key",
    "tensor_manifest",
    "tree",
    "verify",
    "verify_proofs",
]

_Sequence.register(Signatures)

_default = Engine()
blake3 = _default.blake3
blake3_many = _default.blake3_many
expand = _default.expand
generate_key = _default.generate_key
puncture = _default.puncture
sign = _default.sign
signatures_left = _default.signatures_left
split_key = _default.split_key
tensor_manifest = _default.tensor_manifest
tree = _default.tree
verify = _default.verify
verify_proofs = _default.verify_proofs
