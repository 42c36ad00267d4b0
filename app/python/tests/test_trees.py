"""Merkle trees over arrays and lists."""

import hashlib

import hashgrove
import numpy as np
import pytest

ROWS = np.random.default_rng(24).integers(0, 1 << 30, (37, 8), dtype=np.uint32)


def sha256(*parts):
    return hashlib.sha256(b"".join(parts)).digest()


def test_a_log_has_the_root_of_rfc_6962():
    root = sha256(b"\1", sha256(b"\1", sha256(b"\0ab"), sha256(b"\0cd")), sha256(b"\0ef"))
    rows = np.frombuffer(b"acebdf", np.uint8).reshape(2, 3).T
    assert (
        hashgrove.tree("rfc6962", [b"ab", b"cd", b"ef"]).root == hashgrove.tree("rfc6962", rows).root == root
    )
    assert hashgrove.tree("rfc6962", rows[:0]).root == sha256()
    assert hashgrove.tree("rfc6962", rows[:1, :0]).root == sha256(b"\0")


@pytest.mark.parametrize(
    ("scheme", "rows", "options"),
    [
        ("poseidon2-koalabear", ROWS.astype(np.int32), {}),
        ("poseidon2-plonky3", np.asfortranarray(ROWS.astype(np.uint64)), {}),
        ("ssz", ROWS, {"height": 20, "mix_length": 37}),
        ("bitcoin", ROWS.view(np.uint8), {}),
    ],
)
def test_proofs_verify(scheme, rows, options):
    tree = hashgrove.tree(scheme, rows, **options)
    assert (tree.root, tree.size) == (
        hashgrove.tree(scheme, [row.tobytes() for row in rows], **options).root,
        37,
    )
    proofs = tree.prove(np.array([36, 0, 5]))
    assert [proof.index for proof in proofs] == [36, 0, 5]
    assert hashgrove.verify_proofs(scheme, tree.root, 37, rows[[36, 0, 6]], proofs, **options) == [
        True,
        True,
        False,
    ]
    for index in -1, 37:
        with pytest.raises(hashgrove.InputError, match="outside"):
            tree.prove([index])


@pytest.mark.parametrize(
    ("scheme", "rows", "cause"),
    [
        ("poseidon2-koalabear", ROWS.astype(np.float32), "uint32, not float32"),
        ("poseidon2-koalabear", ROWS.astype(np.int64), "uint32, not int64"),
        ("poseidon2-koalabear", ROWS.astype(">u4"), "uint32, not '>I'"),
        ("poseidon2-koalabear", np.array([[1, 0x7F000001]], np.uint32), "leaf 0: element 2 is not below p"),
        ("poseidon2-koalabear", ROWS[0], r"shape \[8\]"),
        ("poseidon2-koalabear", ROWS[:0], "leaves"),
        ("poseidon2-plonky3", np.array([[1, 2], [3, -(1 << 40)]]), "leaf 1: element 2 is negative"),
        ("ssz", ROWS[:, :7], "32"),
        ("sz", ROWS, "nearest names are ssz"),
    ],
)
def test_unfit_leaves_are_refused(scheme, rows, cause):
    with pytest.raises(hashgrove.InputError, match=cause):
        hashgrove.tree(scheme, rows)
