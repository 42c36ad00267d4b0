//! The cost of work, counted in hash calls.

use std::ops::{Add, Mul};

use crate::primitive::Primitive;

/// How many calls of each kind some work makes.
#[derive(Clone, Debug, Default)]
pub struct HashCalls(Vec<(&'static Primitive, f64)>);

impl HashCalls {
    /// `count` calls of one kind.
    pub fn of(primitive: &'static Primitive, count: usize) -> Self {
        Self(vec![(primitive, count as f64)])
    }

    /// The calls of every kind together.
    pub fn total(&self) -> f64 {
        self.0.iter().map(|(_, count)| count).sum()
    }

    /// Roughly what the calls take on one core.
    pub fn typical_cpu_seconds(&self) -> f64 {
        self.iter().map(|(primitive, count)| count * primitive.cpu_seconds).sum()
    }

    /// The [work](crate::gpu::Launch::work) of making the calls `times` over.
    pub fn work(&self, times: usize) -> u64 {
        (self.iter().map(|(primitive, count)| primitive.gpu_work * count).sum::<f64>() * times as f64) as u64
    }

    /// Each kind with its count. A kind may come more than once.
    pub fn iter(&self) -> impl Iterator<Item = (&'static Primitive, f64)> {
        self.0.iter().copied()
    }
}

impl Add for HashCalls {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }
}

impl Mul<f64> for HashCalls {
    type Output = Self;

    fn mul(mut self, times: f64) -> Self {
        self.0.iter_mut().for_each(|(_, count)| *count *= times);
        self
    }
}
