//! Wiping secrets that come by the gigabyte.

use bytemuck::Pod;

/// As `Zeroize` does, but in one pass of the widest stores, and not a word at a time.
pub fn wipe(words: &mut [impl Pod]) {
    bytemuck::fill_zeroes(words);
    zeroize::optimization_barrier(words);
}
