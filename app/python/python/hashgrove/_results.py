"""Verdicts, trees and proofs."""

import operator
from collections.abc import Callable, Iterable
from typing import NamedTuple, SupportsIndex

from . import _native
from ._errors import InputError, InvalidError


class Verdicts(list[bool]):
    """Whether each signature or proof is valid. As a condition, it is true only if there are some and all are."""

    def __init__(self, objections: list[str | None]) -> None:
        super().__init__(objection is None for objection in objections)
        self._objections = objections

    def __bool__(self) -> bool:
        return len(self) > 0 and all(self)

    def check(self) -> None:
        """Raise `InvalidError`, with the place and the reason, unless all are valid."""
        for place, objection in enumerate(self._objections):
            if objection is not None:
                raise InvalidError(f"item {place}: {objection}")


class Proof(NamedTuple):
    """Evidence that a leaf is in a tree."""

    index: int  # type: ignore[assignment]
    """The leaf's place."""
    path: list[bytes]
    """The authentication path, from the leaf up."""


class Tree:
    """A Merkle tree. `tree` builds one."""

    def __init__(
        self, scheme: str, built: _native.Tree, with_nodes: Callable[[], _native.Tree] | None
    ) -> None:
        self._scheme = scheme
        self._built = built
        self._with_nodes = with_nodes

    @property
    def root(self) -> bytes:
        """Its root. That of a tree over a field is its elements, each little-endian."""
        return self._built.root

    @property
    def size(self) -> int:
        """The number of its leaves."""
        return self._built.size

    @property
    def mutated(self) -> bool:
        """For `bitcoin`, whether two siblings are equal, so that a shorter list may have this root."""
        return self._built.mutated

    def prove(self, indices: Iterable[SupportsIndex]) -> list[Proof]:
        """Return a proof for each index. For leaves on a GPU, the first call hashes them again to fetch the nodes."""
        if with_nodes := self._with_nodes:
            built = with_nodes()
            if built.root != self.root:
                raise InputError("the leaves have changed since the tree was built")
            self._built, self._with_nodes = built, None
        return [self._proof_of(operator.index(index)) for index in indices]

    def _proof_of(self, index: int) -> Proof:
        if not 0 <= index < self.size:
            raise InputError(f"index {index} is outside a tree of size {self.size}")
        return Proof(index, self._built.path(index))

    def __repr__(self) -> str:
        return f"<hashgrove.Tree {self._scheme} of {self.size} leaves, root {self.root.hex()}>"
