"""Tensor manifests."""

import re
from pathlib import Path

import hashgrove
import ml_dtypes
import numpy as np
import pytest

WEIGHTS = {
    "b.weight": np.arange(6, dtype=np.float32).reshape(2, 3),
    "a.bias": np.ones(3, ml_dtypes.bfloat16),
    'é"\n["forged"': np.array(True),
    "\U0001f333": np.zeros((0, 4), np.int64),
    "\uffff": np.zeros(1, np.uint8),
}


def test_the_documented_lines_rebuild_it():
    page = (Path(__file__).parents[3] / "docs/python.md").read_text()
    documented = {}
    exec(re.search(r"```python\n(import json\n.*?)```", page, re.DOTALL)[1], documented)  # noqa: S102
    assert hashgrove.tensor_manifest(WEIGHTS) == documented["manifest"](WEIGHTS)


def test_version_1_stays_as_it_is():
    assert hashgrove.tensor_manifest({"é": b"abc"}) == (
        b"hashgrove tensor manifest 1\n"
        b'["\\u00e9","uint8",[3],"6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85"]\n'
    )


def test_only_names_dtypes_shapes_and_values_count():
    manifest, weight = hashgrove.tensor_manifest(WEIGHTS), WEIGHTS["b.weight"]
    assert len(manifest.splitlines()) == 1 + len(WEIGHTS)
    assert (
        hashgrove.tensor_manifest({**dict(reversed(WEIGHTS.items())), "b.weight": np.asfortranarray(weight)})
        == manifest
    )
    for changed in weight + 1, weight.reshape(3, 2), weight.view(np.int32):
        other = hashgrove.tensor_manifest({**WEIGHTS, "b.weight": changed, "new": b""})
        assert hashgrove.differing_tensors(manifest, other) == ["b.weight", "new"]
    assert hashgrove.differing_tensors(manifest, hashgrove.tensor_manifest({})) == sorted(WEIGHTS)


@pytest.mark.parametrize(
    ("tensors", "cause"),
    [
        ({1: b""}, "name is a str"),
        ({"a": None}, "tensor 'a'"),
        ({"a": np.zeros(1, ">f4")}, "little-endian"),
        ({"\ud83c\udf33": b""}, "Unicode"),
        ([b""], "state_dict"),
    ],
)
def test_what_it_cannot_list_is_refused(tensors, cause):
    with pytest.raises((TypeError, hashgrove.InputError), match=cause):
        hashgrove.tensor_manifest(tensors)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace(b"manifest 1", b"manifest 2"), "newer"),
        (lambda text: text.replace(b"\n", b"\r\n"), "CRLF"),
        (lambda text: text[1:], "no tensor manifest"),
        (lambda text: text[:-9], "line 6"),
        (lambda text: text + b"[" * 100_000, "line 7"),
        (lambda text: text + text.splitlines(keepends=True)[-1], "not canonical"),
    ],
)
def test_a_damaged_manifest_is_refused(change, cause):
    manifest = hashgrove.tensor_manifest(WEIGHTS)
    with pytest.raises(hashgrove.InputError, match=cause):
        hashgrove.differing_tensors(manifest, change(manifest))
