"""The text of a tensor manifest. `docs/python.md` defines it."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from ._errors import InputError

_FORMAT = b"hashgrove tensor manifest "
_HEADER = _FORMAT + b"1\n"


class Entry(NamedTuple):
    name: str
    dtype: str
    shape: list[int]
    digest: str


def encode(entries: Iterable[Entry]) -> bytes:
    """Return the one manifest of these entries. JSON escapes all in a name that could end its line."""
    compact = json.JSONEncoder(separators=(",", ":"))
    return _HEADER + "".join(compact.encode(entry) + "\n" for entry in sorted(entries)).encode()


def _decode(manifest: bytes) -> dict[str, Entry]:
    if not manifest.startswith(_HEADER):
        is_newer = manifest.startswith(_FORMAT) and manifest[len(_FORMAT) :].partition(b"\n")[0].isdigit()
        if is_newer:
            raise InputError("the manifest is not of version 1; use a newer hashgrove")
        if manifest.startswith(_HEADER.replace(b"\n", b"\r\n")):
            raise InputError("the manifest's lines end in CRLF, so it was changed; write it in binary mode")
        raise InputError(f"this is no tensor manifest, which starts with {_HEADER!r}")
    entries = {}
    for number, line in enumerate(manifest.splitlines()[1:], start=2):
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):
            fields = None
        match fields:
            case [str(name), str(dtype), list(shape), str(digest)] if all(
                type(axis) is int for axis in shape
            ):
                entries[name] = Entry(name, dtype, shape, digest)
            case _:
                raise InputError(
                    f"line {number} of the manifest is not a name, a dtype, a shape and a digest"
                )
    if encode(entries.values()) != manifest:
        raise InputError("the manifest is not canonical: its entries are repeated, out of order or respelled")
    return entries


def differing_tensors(old: bytes, new: bytes) -> list[str]:
    """Return the sorted names of the tensors that differ between two manifests, or that only one of them has."""
    before, after = _decode(bytes(memoryview(old))), _decode(bytes(memoryview(new)))
    return sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))
