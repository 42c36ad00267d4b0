//! One module for each lesson.

mod bit_slicing;
mod ggm;
mod idle_lanes;
mod inside_a_hash;
mod many_time;
mod merkle;
mod occupancy;
mod one_time;
mod roofline;
mod slh_dsa;

use hashgrove_core::lesson::NAMES;

use super::player::{Playing, start};

pub struct Entry {
    pub title: &'static str,
    pub about: &'static str,
    pub start: fn() -> Box<dyn Playing>,
}

/// The lessons, in the order of [`NAMES`].
pub const LESSONS: [Entry; NAMES.len()] = [
    Entry { title: "A Merkle tree", about: "One hash for a whole list", start: start::<merkle::Merkle> },
    Entry {
        title: "A one-time signature",
        about: "Signing with only a hash",
        start: start::<one_time::OneTime>,
    },
    Entry {
        title: "LMS and XMSS",
        about: "Many signatures, and a counter",
        start: start::<many_time::ManyTime>,
    },
    Entry { title: "SLH-DSA", about: "A real signature, taken apart", start: start::<slh_dsa::SlhDsa> },
    Entry { title: "A GGM tree", about: "Many secrets from one seed", start: start::<ggm::Ggm> },
    Entry {
        title: "Inside a hash",
        about: "SHA-256, Keccak and Poseidon2",
        start: start::<inside_a_hash::InsideAHash>,
    },
    Entry {
        title: "Why GPUs idle on trees",
        about: "Lanes, levels and barriers",
        start: start::<idle_lanes::IdleLanes>,
    },
    Entry {
        title: "Occupancy and banks",
        about: "What a tuner has to weigh",
        start: start::<occupancy::Occupancy>,
    },
    Entry {
        title: "Bit-slicing",
        about: "Moving 136 bits for nothing",
        start: start::<bit_slicing::BitSlicing>,
    },
    Entry {
        title: "Where the time goes",
        about: "File, bus, kernel, and the roofline",
        start: start::<roofline::Roofline>,
    },
];
