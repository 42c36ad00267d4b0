//! What a lesson is.

use egui::Ui;

use super::stage::Stage;

pub trait Lesson: Default + 'static {
    /// Names a step. It stays the same step when a control adds or removes others.
    type Scene: Copy + PartialEq;

    /// The question, its answer, and the picture to work it out on.
    const TRY_THIS: (&str, &str, Self::Scene);

    fn scenes(&self) -> Vec<Self::Scene>;

    /// The title of `scene`, and a few sentences.
    fn words(&self, scene: Self::Scene) -> (String, String);

    /// How long its picture takes to unfold.
    fn seconds(_: Self::Scene) -> f32 {
        2.0
    }

    /// Sets the controls as its words need them.
    fn enter(&mut self, _: Self::Scene) {}

    /// A row of them. Returns whether one changed, which unfolds the picture again.
    fn controls(&mut self, ui: &mut Ui, scene: Self::Scene) -> bool;

    fn draw(&mut self, stage: &mut Stage, scene: Self::Scene);
}

/// The first so many `digits`, in hex.
pub fn short(bytes: &[u8], digits: usize) -> String {
    hex::encode(&bytes[..digits / 2])
}
