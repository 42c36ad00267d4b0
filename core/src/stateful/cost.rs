//! The hash calls that each piece of work cannot do without.

use super::suite::{lms, xmss};
use super::{Function, Set};
use crate::cost::HashCalls;
use crate::job::Operation;
use crate::primitive::{keccak, sha256, sha512};

impl Set {
    /// About the calls that one signature takes to make or to verify, with its checks.
    pub fn typical_calls(&self, operation: Operation) -> HashCalls {
        // Verifying walks half of the chains. Signing walks all for its path, and all again to sign and verify.
        let walks = if operation == Operation::Verify { 0.5 } else { 2.0 };
        (self.chain_calls() * walks + self.leaf_calls()) * f64::from(self.layers)
    }

    /// Whether an XMSS hash's first block is its purpose and its key alone, so that one key's hashes can share it.
    pub(super) fn key_fills_block(&self) -> bool {
        !self.is_lms() && xmss::prefix_bytes(self) + self.n == self.function.block_bytes()
    }

    /// The longest input that a kernel holds in registers: that of a parent.
    pub(super) fn parent_bytes(&self) -> usize {
        2 * self.n + if self.is_lms() { lms::HEAD_BYTES } else { xmss::prefix_bytes(self) + self.n }
    }

    fn calls(&self, bytes: usize) -> HashCalls {
        let primitive = match self.function {
            Function::Sha256 => &sha256::COMPRESSION,
            Function::Sha512 => &sha512::COMPRESSION,
            Function::Shake128 | Function::Shake256 => &keccak::PERMUTATION,
        };
        HashCalls::of(primitive, self.function.blocks(bytes))
    }

    /// The calls of one XMSS hash under a seed, with so many `bytes` after the seed.
    fn seeded_calls(&self, bytes: usize) -> HashCalls {
        self.calls(bytes + if self.key_fills_block() { 0 } else { xmss::prefix_bytes(self) + self.n })
    }

    fn step_calls(&self) -> HashCalls {
        match (self.is_lms(), self.function) {
            (true, Function::Sha256) => HashCalls::of(sha256::chain_step(self.n), 1),
            (true, _) => self.calls(lms::HEAD_BYTES + 1 + self.n),
            _ => {
                self.seeded_calls(xmss::WHOLE_ADDRESS_BYTES) * 2.0 + self.calls(self.parent_bytes() - self.n)
            }
        }
    }

    /// The calls that derive the starts of a one-time key's chains.
    pub(super) fn secret_calls(&self) -> HashCalls {
        let each = match self.is_lms() {
            true => self.step_calls(),
            false => self.seeded_calls(self.n + xmss::WHOLE_ADDRESS_BYTES),
        };
        each * self.chains() as f64
    }

    /// The calls that walk all of a one-time key's chains to their ends.
    pub(super) fn chain_calls(&self) -> HashCalls {
        self.step_calls() * (self.chains() as f64 * f64::from(self.steps()))
    }

    /// The calls that make a leaf from the ends of its chains.
    pub(super) fn leaf_calls(&self) -> HashCalls {
        match self.is_lms() {
            true => {
                self.calls(lms::HEAD_BYTES + self.chains() * self.n) + self.calls(lms::HEAD_BYTES + self.n)
            }
            false => self.node_calls() * (self.chains() - 1) as f64,
        }
    }

    pub(super) fn node_calls(&self) -> HashCalls {
        let masks = if self.is_lms() { 0.0 } else { 3.0 };
        self.calls(self.parent_bytes()) + self.seeded_calls(xmss::WHOLE_ADDRESS_BYTES) * masks
    }
}
