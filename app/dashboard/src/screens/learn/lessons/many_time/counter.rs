//! The indices that a key has used, before and after its backup is restored.

use std::ops::Range;

use egui::{Rect, Ui, vec2};

use super::KEYS;
use crate::screens::learn::controls;
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use crate::theme::Ink;
use crate::widgets::counted;

pub struct History {
    /// The signatures before the disk died.
    pub signed: usize,
    /// The signatures before the backup was made.
    backed_up: usize,
    /// The signatures since it was restored.
    signed_since: usize,
    pub has_ledger: bool,
}

impl Default for History {
    fn default() -> Self {
        Self { signed: 12, backed_up: 5, signed_since: 4, has_ledger: false }
    }
}

fn place(index: usize, top: f32) -> Rect {
    rect(4.0 + 31.0 * index as f32, top, 28.0, 36.0)
}

/// Draws every index, under a `title`.
fn draw_row(stage: &Stage, top: f32, title: &str, look: impl Fn(usize) -> Look) {
    stage.label(4.0, top - 16.0, Ink::Plain, title);
    (0..KEYS).for_each(|index| stage.cell(place(index, top), look(index), &index.to_string()));
}

/// Points at the `next` index of a row, if there is one.
fn draw_counter(stage: &Stage, top: f32, next: usize) {
    if next < KEYS {
        let foot = place(next, top).center_bottom();
        stage.arrow(foot + vec2(0.0, 20.0), foot + vec2(0.0, 3.0), ORANGE);
        stage.note(foot + vec2(0.0, 30.0), ORANGE, "next");
    }
}

fn spent_below(count: usize) -> impl Fn(usize) -> Look {
    move |index| if index < count { Look::Solid(BLUE) } else { Look::Quiet }
}

impl History {
    pub fn controls(&mut self, ui: &mut Ui) -> bool {
        ui.spacing_mut().slider_width = 80.0;
        controls::slider(ui, "Backup after", &mut self.backed_up, 0..=self.signed)
            | controls::slider(ui, "Signatures since restoring", &mut self.signed_since, 0..=KEYS / 2)
    }

    /// The indices that the restored key signs with.
    fn used_since(&self) -> Range<usize> {
        let first = if self.has_ledger { self.signed } else { self.backed_up.min(self.signed) };
        first..(first + self.signed_since).min(KEYS)
    }

    pub fn draw_count(&self, stage: &Stage) {
        draw_row(stage, 150.0, "The one-time keys", spent_below(self.signed));
        draw_counter(stage, 150.0, self.signed);
        stage.legend(4.0, 270.0, &[(Look::Solid(BLUE), "spent"), (Look::Quiet, "free")]);
        match KEYS - self.signed {
            0 => stage.verdict(Ink::Caution, "The key is used up, and must refuse to sign"),
            left => stage.verdict(
                GREEN,
                &format!("The next index is {}, with {} left", self.signed, counted(left, "signature")),
            ),
        }
    }

    pub fn draw_restored(&self, stage: &Stage) {
        let (backed_up, since) = (self.backed_up.min(self.signed), self.used_since());
        draw_row(stage, 30.0, "The backup", spent_below(backed_up));
        draw_counter(stage, 30.0, backed_up);
        let middle = if self.has_ledger {
            "The key when the disk died, and so the ledger"
        } else {
            "The key when the disk died"
        };
        draw_row(stage, 140.0, middle, spent_below(self.signed));
        draw_counter(stage, 140.0, self.signed);
        let look = |index| match (since.contains(&index), index < self.signed) {
            (true, true) => Look::Solid(Ink::Danger),
            (true, false) => Look::Solid(GREEN),
            (false, _) if index < since.start => Look::Outlined(BLUE),
            (false, _) => Look::Quiet,
        };
        draw_row(stage, 250.0, "The restored key", look);
        draw_counter(stage, 250.0, since.end);
        let meanings = [
            (Look::Outlined(BLUE), "skipped"),
            (Look::Solid(GREEN), "signs for the first time"),
            (Look::Solid(Ink::Danger), "signs again"),
        ];
        stage.legend(4.0, 344.0, &meanings);
        match since.filter(|&index| index < self.signed).count() {
            0 => stage.verdict(GREEN, "No one-time key has signed twice"),
            twice => stage.verdict(Ink::Danger, &format!("Used twice: {}", counted(twice, "one-time key"))),
        }
    }
}
