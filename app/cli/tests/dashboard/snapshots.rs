//! Screens that show nothing of this machine, compared with the images in `tests/snapshots`.
//!
//! After a change that is meant, `UPDATE_SNAPSHOTS=1` writes them anew.

use egui::{Theme, vec2};
use egui_kittest::SnapshotOptions;
use hashgrove_dashboard::Opening;
use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;

use crate::Outcome;
use crate::window::{BINARY, Window, require_adapter};

pub fn tests() -> Vec<Trial> {
    trials![a_finished_recording_looks_the_same, a_lesson_looks_the_same, a_failed_survey_looks_the_same]
}

fn compare(window: &mut Window, name: &str, theme: Theme) -> Outcome {
    // Drivers round edges differently. A changed word is hundreds of pixels.
    const DIFFERING_PIXELS: usize = 40;
    require_adapter()?;
    window.harness.set_size(vec2(1024.0, 640.0)).ctx.set_theme(theme);
    let options = SnapshotOptions::new().max_failed_pixels(DIFFERING_PIXELS);
    window.unfold().harness.try_snapshot_options(name, &options).unwrap();
    Ok(())
}

fn a_finished_recording_looks_the_same() -> Outcome {
    compare(Window::on("Recordings").wait_for("Finished"), "recording", Theme::Dark)
}

fn a_lesson_looks_the_same() -> Outcome {
    let mut window = Window::open(BINARY, Opening::Lesson("merkle".into()));
    compare(window.settle().click("Next").click("Next"), "lesson", Theme::Light)
}

fn a_failed_survey_looks_the_same() -> Outcome {
    let mut window = Window::open("no-such-program", Opening::Overview);
    window.settle().wait_for("Failed: cannot start").wait_until(|window| window.is_enabled("Find devices"));
    compare(&mut window, "failed-survey", Theme::Light)
}
