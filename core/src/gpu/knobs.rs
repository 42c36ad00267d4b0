//! Choices that change how fast a job runs, and never what it gives.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Index;

use super::Features;

/// One such choice.
#[derive(Debug)]
pub struct Knob {
    /// What users call it.
    pub name: &'static str,
    /// What it does, in a line.
    pub about: &'static str,
    /// The values that it takes, ascending.
    pub values: &'static [u32],
    /// The largest value that a device offers. It always offers the first.
    most: fn(&Features) -> u32,
}

impl Knob {
    pub(crate) const fn new(name: &'static str, values: &'static [u32], about: &'static str) -> Self {
        Self { name, about, values, most: |_| u32::MAX }
    }

    pub(crate) const fn switch(name: &'static str, about: &'static str) -> Self {
        Self::new(name, &[0, 1], about)
    }

    pub(crate) const fn up_to(self, most: fn(&Features) -> u32) -> Self {
        Self { most, ..self }
    }

    pub(crate) const fn threads(name: &'static str) -> Self {
        Self::new(name, &[32, 64, 128, 256, 512], "threads in a block")
    }

    pub(crate) const fn ptx(name: &'static str) -> Self {
        Self::switch(name, "inline PTX, for carries and to share additions between two pipes, or plain code")
            .up_to(|has| has.ptx.into())
    }

    pub(crate) const fn inline(name: &'static str) -> Self {
        Self::switch(name, "a specialised hash at each place that hashes, or one copy that is called")
            .up_to(Self::with_hints)
    }

    pub(crate) const fn registers(name: &'static str) -> Self {
        let about = "fit as many blocks as this many registers a thread would; 0 is no cap";
        Self::new(name, &[0, 64, 80, 96, 128], about).up_to(Self::with_hints)
    }

    pub(crate) fn with_hints(has: &Features) -> u32 {
        if has.compiler_hints { u32::MAX } else { 0 }
    }

    /// The values that a device with `features` can run.
    pub fn offered(&self, features: &Features) -> &'static [u32] {
        &self.values[..self.values.partition_point(|&value| value <= (self.most)(features)).max(1)]
    }

    /// The largest value that is at most `limit`, or else the smallest.
    pub(crate) fn at_most(&self, limit: usize) -> u32 {
        self.values.iter().copied().rfind(|&value| value as usize <= limit).unwrap_or(self.values[0])
    }

    /// The knob's value that is nearest to `limit`, among those that a device with `features` can run.
    pub(crate) fn nearest_offered(&self, limit: usize, features: &Features) -> u32 {
        self.at_most(limit.min((self.most)(features) as usize))
    }
}

/// The items in a chunk.
pub static CHUNK: Knob = Knob::new(
    "chunk",
    &[1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536],
    "items that go to the device together, before scaling up to a multiple of its multiprocessors",
);
/// The chunks in flight.
pub static STREAMS: Knob =
    Knob::new("streams", &[1, 2, 3, 4, 6, 8], "chunks in flight, so that copies overlap work");
/// Whether a chunk is one graph.
pub static GRAPH: Knob = Knob::switch("graph", "submit a chunk as one graph, not launch by launch")
    .up_to(|has| has.concurrency.into());

/// How many chunks have the device at once.
pub static TURNS: Knob =
    Knob::new("turns", &[0, 1, 2], "chunks take turns on the device, so many at a time; 0 is all at once")
        .up_to(|has| if has.concurrency { u32::MAX } else { 0 });

/// Whether tables are in constant memory.
pub static CONSTANT_MEMORY: Knob =
    Knob::switch("constant_memory", "round constants in constant memory, not global").up_to(Knob::with_hints);
/// Whether a fold's shared memory is padded.
pub static PADDING: Knob =
    Knob::switch("padding", "pad shared memory by a word every 128 bytes, against bank conflicts");
/// How much of a fold stays within a warp.
pub static SHUFFLES: Knob =
    Knob::new("shuffles", &[0, 4, 8, 32], "lanes of a warp that fold by shuffles, not shared memory")
        .up_to(|has| has.shuffle_lanes);
/// What a 64-bit word is made of.
pub static INT64: Knob =
    Knob::switch("int64", "WGSL's 64-bit integers, or pairs of words").up_to(|has| has.wgsl_int64.into());

/// Which pipes add.
pub static MIXED_ADDS: Knob = Knob::switch(
    "mixed_adds",
    "in WGSL, some additions of SHA-256 and BLAKE3 as multiplications, which have a pipe of their own",
)
.up_to(|has| has.wgsl.into());

/// How much of Keccak is unrolled.
pub static KECCAK_UNROLL: Knob =
    Knob::new("keccak_unroll", &[1, 2, 11], "Keccak rounds in one pass of their loop");

/// The knobs that are no one scheme's own.
pub static SHARED_KNOBS: &[&Knob] = &[
    &CHUNK,
    &STREAMS,
    &GRAPH,
    &TURNS,
    &CONSTANT_MEMORY,
    &PADDING,
    &SHUFFLES,
    &INT64,
    &MIXED_ADDS,
    &KECCAK_UNROLL,
];

/// What a kernel is told of a cap on its registers: the blocks of `threads` that must fit on a multiprocessor.
pub(crate) fn resident_blocks(registers: u32, threads: u32) -> u32 {
    /// The registers of a multiprocessor, on every card that CUDA 12 supports.
    const MULTIPROCESSOR_REGISTERS: u32 = 65_536;
    MULTIPROCESSOR_REGISTERS.checked_div(registers * threads).unwrap_or(0)
}

/// A value for each of some knobs.
#[derive(Clone, Debug, Default)]
pub struct Settings(BTreeMap<&'static str, (&'static Knob, u32)>);

/// A setting that names no knob, or none of its values.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct KnobError(String);

impl Settings {
    /// Reads settings of the form `name=value`.
    pub fn parse(knobs: &[&'static Knob], settings: &[impl AsRef<str>]) -> Result<Self, KnobError> {
        let parse_one = |text: &str| {
            let (name, value) = text.split_once('=').unwrap_or((text, ""));
            let Some(&knob) = knobs.iter().find(|knob| knob.name == name) else {
                let names: Vec<_> = knobs.iter().map(|knob| knob.name).collect();
                return Err(KnobError(format!("unknown knob {name:?}; the knobs are {}", names.join(", "))));
            };
            match value.parse() {
                Ok(value) if knob.values.contains(&value) => Ok((knob, value)),
                _ => Err(KnobError(format!("knob {name} takes one of {:?}, not {value:?}", knob.values))),
            }
        };
        settings.iter().map(|text| parse_one(text.as_ref())).collect()
    }

    /// The reverse of [`by_name`](Self::by_name).
    pub fn from_names(knobs: &[&'static Knob], values: &BTreeMap<String, u32>) -> Result<Self, KnobError> {
        Self::parse(knobs, &values.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>())
    }

    /// Gives `knob` a value.
    pub fn set(&mut self, knob: &'static Knob, value: u32) {
        self.0.insert(knob.name, (knob, value));
    }

    /// The value of `knob`, if it has one.
    pub fn get(&self, knob: &Knob) -> Option<u32> {
        self.0.get(knob.name).map(|setting| setting.1)
    }

    /// Each value under its knob's name.
    pub fn by_name(&self) -> BTreeMap<String, u32> {
        self.iter().map(|(knob, value)| (knob.name.into(), value)).collect()
    }

    /// Takes the values of `overrides`, for the knobs that both have.
    pub fn overridden_by(mut self, overrides: &Self) -> Self {
        for (name, setting) in &mut self.0 {
            *setting = *overrides.0.get(name).unwrap_or(setting);
        }
        self
    }

    /// These settings, for only those `knobs`.
    pub fn only(&self, knobs: &[&'static Knob]) -> Self {
        knobs.iter().filter_map(|&knob| Some((knob, self.get(knob)?))).collect()
    }

    /// The settings of the knobs in which a device with `features` has a choice.
    pub fn chosen_on(&self, features: &Features) -> Self {
        self.iter().filter(|(knob, _)| knob.offered(features).len() > 1).collect()
    }

    /// Each knob with its value, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&'static Knob, u32)> {
        self.0.values().copied()
    }
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        self.iter()
            .map(|(knob, value)| (knob.name, value))
            .eq(other.iter().map(|(knob, value)| (knob.name, value)))
    }
}

impl Index<&Knob> for Settings {
    type Output = u32;

    fn index(&self, knob: &Knob) -> &u32 {
        &self.0[knob.name].1
    }
}

impl FromIterator<(&'static Knob, u32)> for Settings {
    fn from_iter<I: IntoIterator<Item = (&'static Knob, u32)>>(settings: I) -> Self {
        Self(settings.into_iter().map(|setting| (setting.0.name, setting)).collect())
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let settings: Vec<_> = self.iter().map(|(knob, value)| format!("{}={value}", knob.name)).collect();
        f.write_str(&settings.join(" "))
    }
}
