//! How many of a kernel's blocks fit on a multiprocessor at once, and which resource runs out first.

use serde::{Deserialize, Serialize};

const WARP: u32 = 32;
/// A warp's registers come in units of this many.
const REGISTER_UNIT: u32 = 256;

/// What one multiprocessor has.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Multiprocessor {
    /// The most warps.
    pub warps: u32,
    /// The most blocks.
    pub blocks: u32,
    /// The multiprocessor's registers.
    pub registers: u32,
    /// The equal parts that those are in. A warp's lie within one.
    pub partitions: u32,
    /// The multiprocessor's shared memory.
    pub shared_bytes: u32,
    /// What each block takes of that for the driver.
    pub reserved_shared_bytes: u32,
    /// The unit in which it is given out.
    pub shared_unit_bytes: u32,
}

/// Something that blocks compete for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Resource {
    Warps,
    Blocks,
    Registers,
    SharedMemory,
}

impl std::fmt::Display for Resource {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(match self {
            Self::Warps => "warps",
            Self::Blocks => "blocks",
            Self::Registers => "registers",
            Self::SharedMemory => "shared memory",
        })
    }
}

/// A kernel's theoretical occupancy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Occupancy {
    /// The kernel's blocks that fit on a multiprocessor.
    pub blocks: u32,
    /// The resident blocks' warps, as a fraction of the most that there can be.
    pub share: f64,
    /// What leaves no room for another block.
    pub limited_by: Resource,
}

impl Multiprocessor {
    /// The occupancy of blocks of `threads`, with `registers` in each thread. 0 registers set no limit.
    pub fn occupancy(&self, threads: u32, registers: u32, shared_bytes: u32) -> Occupancy {
        let limits = self.limits(threads, registers, shared_bytes).into_iter();
        let (blocks, limited_by) = limits.min_by_key(|limit| limit.0).expect("there are four");
        Occupancy {
            blocks,
            share: f64::from(blocks * threads.div_ceil(WARP)) / f64::from(self.warps),
            limited_by,
        }
    }

    /// How many such blocks each resource alone has room for.
    pub fn limits(&self, threads: u32, registers: u32, shared_bytes: u32) -> [(u32, Resource); 4] {
        let fit = |room: u32, each: u32| room.checked_div(each).unwrap_or(u32::MAX);
        let [warps, warp_registers, block_bytes] = self.allotted(threads, registers, shared_bytes);
        let register_warps =
            fit(fit(self.registers, self.partitions), warp_registers).saturating_mul(self.partitions);
        [
            (fit(self.warps, warps), Resource::Warps),
            (self.blocks, Resource::Blocks),
            (fit(register_warps, warps), Resource::Registers),
            (fit(self.shared_bytes, block_bytes), Resource::SharedMemory),
        ]
    }

    /// The share of each resource that one such block takes, in the order of [`limits`](Self::limits).
    pub fn shares(&self, threads: u32, registers: u32, shared_bytes: u32) -> [f64; 4] {
        let [warps, warp_registers, block_bytes] =
            self.allotted(threads, registers, shared_bytes).map(f64::from);
        [
            (warps, self.warps),
            (1.0, self.blocks),
            (warps * warp_registers, self.registers),
            (block_bytes, self.shared_bytes),
        ]
        .map(|(own, all)| own / f64::from(all))
    }

    /// A block's warps, a warp's registers and a block's shared memory, each in whole units.
    fn allotted(&self, threads: u32, registers: u32, shared_bytes: u32) -> [u32; 3] {
        let rounded = |amount: u32, unit| amount.checked_next_multiple_of(unit).unwrap_or(u32::MAX);
        [
            threads.div_ceil(WARP),
            rounded(registers.saturating_mul(WARP), REGISTER_UNIT),
            rounded(shared_bytes.saturating_add(self.reserved_shared_bytes), self.shared_unit_bytes),
        ]
    }
}

/// The share of a launch's waves that is empty, when `at_once` of its `blocks` run at a time.
pub fn tail(blocks: u32, at_once: u64) -> f64 {
    let room = u64::from(blocks).checked_next_multiple_of(at_once).filter(|&room| room > 0);
    room.map_or(0.0, |room| 1.0 - f64::from(blocks) / room as f64)
}

#[cfg(test)]
mod tests {
    use super::Resource::*;
    use super::*;

    const H100: Multiprocessor = Multiprocessor {
        warps: 64,
        blocks: 32,
        registers: 65_536,
        partitions: 4,
        shared_bytes: 228 << 10,
        reserved_shared_bytes: 1024,
        shared_unit_bytes: 128,
    };

    /// The answers are those of `cuda_occupancy.h` in CUDA 13.0.
    #[test]
    fn each_resource_can_be_the_limit() {
        for (threads, registers, shared_bytes, blocks, limited_by) in [
            (1024, 32, 0, 2, Warps),
            (8, 40, 0, 32, Blocks),
            (128, 96, 0, 5, Registers),
            (96, 73, 0, 8, Registers),
            (352, 168, 0, 1, Registers),
            (1024, 65, 0, 0, Registers),
            (64, 32, 16_897, 12, SharedMemory),
        ] {
            let occupancy = H100.occupancy(threads, registers, shared_bytes);
            assert_eq!(
                (occupancy.blocks, occupancy.limited_by),
                (blocks, limited_by),
                "{threads} x {registers}"
            );
        }
        assert_eq!(H100.occupancy(128, 96, 0).share, 20.0 / 64.0);
    }

    #[test]
    fn a_tail_is_the_empty_part_of_the_last_wave() {
        assert_eq!([tail(264, 132), tail(33, 132), tail(198, 132), tail(5, 0)], [0.0, 0.75, 0.25, 0.0]);
    }
}
