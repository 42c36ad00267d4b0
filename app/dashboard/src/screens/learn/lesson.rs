//! What a lesson is.

use egui::Ui;
use hashgrove_core::text::rate;
use indicatif::HumanCount;

use super::stage::Stage;

pub trait Lesson: Default + 'static {
    /// Names a step. It stays the same step when a control adds or removes others.
    type Scene: Copy + PartialEq;

    /// The picture to work the question out on.
    const EXERCISE: Self::Scene;

    /// What to read, each with what it is good for.
    const SOURCES: &[(&str, &str)];

    fn scenes(&self) -> Vec<Self::Scene>;

    /// The title of `scene`, and a few sentences.
    fn words(&self, scene: Self::Scene) -> (String, String);

    fn question() -> String;

    fn answer() -> String;

    /// How long its picture takes to unfold.
    fn seconds(_: Self::Scene) -> f32 {
        2.0
    }

    /// Whether it unfolds again after each change, since the unfolding is what it shows.
    fn replays(_: Self::Scene) -> bool {
        false
    }

    /// Sets the controls as its words need them.
    fn enter(&mut self, _: Self::Scene) {}

    /// Sets the controls as the question needs them.
    fn set_question(&mut self) {
        self.enter(Self::EXERCISE);
    }

    /// Sets the controls to what the answer says.
    fn set_answer(&mut self);

    /// The scene that a click in the picture has asked for, once.
    fn opened(&mut self) -> Option<Self::Scene> {
        None
    }

    /// A row of them. Returns whether one changed.
    fn controls(&mut self, ui: &mut Ui, scene: Self::Scene) -> bool;

    fn draw(&mut self, stage: &mut Stage, scene: Self::Scene);
}

/// The first so many `digits`, in hex.
pub fn short(bytes: &[u8], digits: usize) -> String {
    hex::encode(&bytes[..digits / 2])
}

/// A time, in the largest unit that leaves a number of 1 or more.
pub fn duration(seconds: f64) -> String {
    let units = [(86400.0, "days"), (3600.0, "h"), (60.0, "min"), (1.0, "s"), (1e-3, "ms")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-6, "µs"));
    format!("{} {unit}", rate(seconds / size))
}

/// A count that is too large to write out, as a power of two.
pub fn large(count: f64) -> String {
    if count < 1e12 { HumanCount(count.round() as u64).to_string() } else { format!("2^{:.0}", count.log2()) }
}
