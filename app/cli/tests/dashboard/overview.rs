//! The Overview screen, and the window around every screen.

use egui::{Key, Modifiers};
use hashgrove_dashboard::Opening;
use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;

use crate::Outcome;
use crate::window::Window;

pub fn tests() -> Vec<Trial> {
    trials![
        one_click_measures_a_scheme_on_each_backend,
        a_program_that_cannot_start_is_named,
        the_keyboard_reaches_every_screen_and_an_idle_one_draws_nothing,
    ]
}

fn one_click_measures_a_scheme_on_each_backend() -> Outcome {
    let mut window = Window::with_adapter_on("Overview")?;
    window
        .sees("cuda")
        .sees("wgpu:0")
        .sees("hashgrove bench --op sign --backend cpu")
        .picture("overview-empty");
    window.choose("Operation", "keygen").click("Measure slh-dsa-shake-128f").sees("Running");
    assert!(!window.is_enabled("Measure slh-dsa-sha2-128f"));
    window.wait_for("slh-dsa-shake-128f on cpu: ").wait_for("slh-dsa-shake-128f on wgpu: ");

    window
        .wait_for("Measure all")
        .click("Measure all")
        .wait_for("slh-dsa-sha2-128s on ")
        .picture("overview-running");
    window.click("Stop").wait_for("Stopped before the end").sees("slh-dsa-shake-128f on cpu: ");
    assert!(!window.choose("Operation", "verify").has("slh-dsa-shake-128f on cpu: "));
    Ok(())
}

fn a_program_that_cannot_start_is_named() -> Outcome {
    let mut window = Window::open("no-such-hashgrove", Opening::Overview);
    window
        .wait_for("Failed: cannot start no-such-hashgrove")
        .wait_for("Play a recording")
        .picture("overview-failed");
    assert!(!window.is_enabled("Measure all"));
    window.click("Tune").sees("This needs a GPU").picture("tune-no-gpu");
    assert!(!window.is_enabled("Start"));
    window.click("Play a recording").wait_for("NVIDIA H200").sees("Recording");
    Ok(())
}

fn the_keyboard_reaches_every_screen_and_an_idle_one_draws_nothing() -> Outcome {
    let mut window = Window::on("Overview");
    for (key, text) in [
        (Key::Num2, "Nothing has been tuned yet"),
        (Key::Num3, "Not measured yet"),
        (Key::Num4, "It still needs a name for the key file"),
        (Key::Num5, "Finished"),
        (Key::Num1, "Devices"),
        (Key::T, "Dark theme"),
    ] {
        window.harness.key_press_modifiers(Modifiers::COMMAND, key);
        let is_idle = |window: &Window| {
            window
                .harness
                .output()
                .viewport_output
                .values()
                .all(|own| own.repaint_delay == std::time::Duration::MAX)
        };
        window.settle().wait_for(text).wait_until(is_idle);
    }
    window.press(Key::Tab).press(Key::Tab).press(Key::Enter).sees("Nothing has been tuned yet");
    Ok(())
}
