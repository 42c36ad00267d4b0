"""Keys, signatures and verdicts."""

import copy
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import hashgrove
import numpy as np
import pytest

LMS = "lms-sha256-m32-h5-w4"
MESSAGES = [b"first", bytearray(b"second"), np.arange(6).reshape(2, 3).T]


@pytest.mark.parametrize(
    "scheme", ["slh-dsa-shake-128f", "sphincs-sha256-128f-simple", LMS, "xmssmt-sha2-20-4-256"]
)
def test_a_saved_key_signs_and_verifies(scheme, tmp_path):
    public = hashgrove.generate_key(scheme, tmp_path / "key").public_key
    key = hashgrove.load_key(tmp_path / "key", scheme=scheme)
    assert {public} == {hashgrove.load_public_key(tmp_path / "key.pub", scheme=scheme)}
    assert hashgrove.PublicKey(public.scheme, bytes(public)) == key.public_key

    signatures = hashgrove.sign(key, MESSAGES)
    assert hashgrove.verify(public, [b"first", b"second", MESSAGES[2].tobytes()], signatures) == [True] * 3
    verdicts = hashgrove.verify(public, MESSAGES, [signatures[0], signatures[2], b"short"])
    assert verdicts == [True, False, False]
    assert not verdicts
    with pytest.raises(hashgrove.InvalidError, match="item 1: the signature does not match"):
        verdicts.check()


def test_signatures_are_a_sequence_over_one_buffer():
    key = hashgrove.generate_key("slh-dsa-sha2-128f", seed=bytes(range(48)))
    assert bytes(key.public_key)[16:20].hex() == "3b56e816"
    signatures = hashgrove.sign(key, MESSAGES, deterministic=True)
    assert isinstance(signatures, Sequence)
    assert b"".join(signatures) == bytes(memoryview(signatures))
    assert signatures[::-2] == [signatures[-1], hashgrove.sign(key, [b"first"], deterministic=True)[0]]
    assert signatures[0] != hashgrove.sign(key, [b"first"])[0]
    with pytest.raises(IndexError):
        signatures[3]
    assert not hashgrove.verify(key.public_key, [], hashgrove.sign(key, []))


def test_the_options_bind_a_signature():
    key, mode = hashgrove.generate_key("slh-dsa-sha2-128f"), {"context": b"models", "prehash": "SHA2-256"}
    signatures = hashgrove.sign(key, [b"a"], **mode)
    others = [mode, {"context": b"models"}, {"prehash": "SHA2-256"}]
    assert [hashgrove.verify(key.public_key, [b"a"], signatures, **own)[0] for own in others] == [
        True,
        False,
        False,
    ]
    with pytest.raises(hashgrove.InputError, match="255"):
        hashgrove.verify(key.public_key, [b"a"], signatures, context=bytes(256))
    with pytest.raises(hashgrove.InputError, match="differ in number"):
        hashgrove.verify(key.public_key, [b"a", b"b"], signatures)
    with pytest.raises(TypeError, match="not one bytes"):
        hashgrove.sign(key, b"a")


def test_a_secret_stays_inside(tmp_path):
    key = hashgrove.generate_key("slh-dsa-sha2-128f", seed=b"\xab" * 32 + bytes(16))
    assert "abab" not in repr(key)
    with pytest.raises(TypeError):
        copy.copy(key)
    key.save(tmp_path / "key", passphrase="open sesame")
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0
    assert hashgrove.load_key(tmp_path / "key", passphrase=b"open sesame").public_key == key.public_key
    with pytest.raises(hashgrove.InputError, match="passphrase"):
        hashgrove.load_key(tmp_path / "key")
    with pytest.raises(hashgrove.InputError, match="exists"):
        key.save(tmp_path / "key")


@pytest.mark.filterwarnings("ignore:.*signature.* left")
def test_a_stateful_key_uses_no_index_twice(tmp_path):
    with pytest.raises(hashgrove.InputError, match="give a path"):
        hashgrove.generate_key(LMS)
    key = hashgrove.generate_key(LMS, tmp_path / "key")
    with pytest.raises(hashgrove.InputError, match="split_key"):
        key.save(tmp_path / "copy")
    spare = hashgrove.split_key(key, 12, tmp_path / "spare")
    shutil.copy(tmp_path / "key", tmp_path / "backup")

    with ThreadPoolExecutor(4) as pool:
        signatures = [own[0] for own in pool.map(lambda _: hashgrove.sign(key, [b"m"]), range(8))]
    with pytest.warns(RuntimeWarning, match="ledger|copy"):
        signatures += hashgrove.sign(hashgrove.load_key(tmp_path / "backup"), [b"m"])
    with pytest.raises(hashgrove.KeySpentError, match="12 more signatures, not 13"):
        hashgrove.sign(spare, [b"m"] * 13)
    signatures += hashgrove.sign(spare, [b"m"])
    assert sorted(map(key.public_key.index_of, signatures)) == [*range(9), 20]
    assert hashgrove.signatures_left(key) == 11
