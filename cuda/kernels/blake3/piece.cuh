// The start of an item: a subtree of some input. Its bytes follow, or else their address.
#pragma once
#include "primitive/blake3.cuh"

constexpr u32 CHUNK_BYTES = 1024, BLOCK_BYTES = 64;

struct alignas(16) Piece {
    u32 length, is_root, first_chunk_low, first_chunk_high;

    // No bytes are one empty chunk.
    DEVICE u32 chunks() const { return length == 0 ? 1 : (length + CHUNK_BYTES - 1) / CHUNK_BYTES; }

    // The flag of the last compression in a node of `level`, if that is the input's last.
    DEVICE u32 root_flag(u32 level) const { return is_root && chunks() <= 1u << level ? ROOT : 0; }
};
