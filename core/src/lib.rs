//! The schemes behind hashgrove: their catalogue, a plain CPU reference, and each job's GPU plan.
//!
//! Hashing is written in three layers, here and in the kernels: a [`primitive`], a scheme's suite (how it
//! calls that primitive), and a [`shape`]. This crate may change in any release; programs use `hashgrove`.

pub mod blake3;
pub mod catalogue;
pub mod cost;
pub mod family;
pub mod ggm;
pub mod gpu;
pub mod job;
pub mod lesson;
pub mod merkle;
pub mod primitive;
pub mod shape;
pub mod simd;
pub mod slh_dsa;
pub mod stateful;
pub mod tall_tree;
pub mod text;
pub mod winternitz;
mod wipe;
pub mod workers;

pub use wipe::{Wiped, wipe};
