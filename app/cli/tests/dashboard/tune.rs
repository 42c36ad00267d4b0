//! The Tune screen.

use std::io::Write;

use egui::Key;
use hashgrove_dashboard::Opening;
use hashgrove_tests::trial::{Missing, Trial};
use hashgrove_tests::trials;

use crate::Outcome;
use crate::window::{BINARY, Window};

pub fn tests() -> Vec<Trial> {
    trials![
        a_live_run_is_stopped_and_its_winner_applied,
        a_cell_is_timed_explained_applied_and_undone,
        the_model_follows_the_controls,
        a_pipe_is_followed_until_it_breaks,
        a_remote_failure_is_named
    ]
}

const JOB: &str = "hashgrove tune slh-dsa-shake-128f --op keygen --device wgpu:0 --size 64";

fn on_a_small_job() -> Result<Window, Missing> {
    let mut window = Window::with_adapter_on("Tune")?;
    window.choose("Scheme", "slh-dsa-shake-128f").choose("Operation", "keygen").choose("Device", "wgpu:0");
    window.fill("Batch size", "64").wait_for(JOB).wait_until(|window| window.is_enabled("Start"));
    Ok(window)
}

fn a_live_run_is_stopped_and_its_winner_applied() -> Outcome {
    let mut window = on_a_small_job()?;
    window.sees("Not timed yet").sees("default at xmss.stretch").picture("tune-empty");
    window.fill("Budget", "900").sees(&format!("{JOB} --strategy pruned --budget 900"));
    window.click("Start").wait_for("Live").wait_for("Over naive +").picture("tune-live");
    assert!(!window.is_enabled("Apply the winner"));

    window.click("Stop").wait_for("Winner, keys a second").wait_for_rest().sees("Stopped").sees("winner at ");
    assert!(!window.path("home/profiles").exists());
    window.click("Apply the winner").sees("--apply").wait_for("Applied").picture("tune-finished");
    assert_eq!(window.path("home/profiles").read_dir().unwrap().count(), 1);
    window.click("Recordings").click("tune 1: slh-dsa-shake-128f").sees("Winner, keys a second");
    Ok(())
}

fn a_cell_is_timed_explained_applied_and_undone() -> Outcome {
    let mut window = on_a_small_job()?;
    window.control("Heatmap").focus();
    window.settle();
    [Key::ArrowDown, Key::ArrowRight].repeat(12).into_iter().for_each(|key| window.harness.key_press(key));
    window.settle().sees("xmss.stretch 8 · xmss.trees 1").sees("Untried");
    window.press(Key::Enter).sees(&format!("{JOB} --at 'xmss.stretch=8,xmss.trees=1'"));
    window.wait_for("beside what was in use; the noise is").sees("% of the peak").sees("unexplained: ");
    // The slower point is named first, and on a busy machine that can be either.
    assert!(window.has("xmss.trees 1 against 32") || window.has("xmss.trees 32 against 1"));
    window.sees("partial warps: ").sees("Not known on wgpu: occupancy").picture("tune-by-hand");

    window.choose("Across", "streams").choose("Up", "streams").click("Sweep row").sees("--vary streams");
    window.wait_for("The best ran at").picture("tune-swept");
    assert!(!window.is_enabled("Undo") && !window.path("home/profiles").exists());
    window.click("Apply").wait_for("Applied").wait_for("in use at");
    assert_eq!(window.path("home/profiles").read_dir().unwrap().count(), 1);
    window.click_until("Undo", "Undone").wait_until(|window| !window.has("in use at"));
    assert_eq!(window.path("home/profiles").read_dir().unwrap().count(), 0);
    Ok(())
}

fn the_model_follows_the_controls() -> Outcome {
    let mut window = on_a_small_job()?;
    window.click("By hand").sees("Threads 128").sees("threads in a block");
    window
        .choose("xmss.stretch", "1")
        .choose("xmss.trees", "11")
        .sees("Threads 88")
        .sees("--at 'xmss.stretch=1,xmss.trees=11'");
    window.choose("xmss.trees", "256").sees("It cannot run: a block of");
    assert!(!window.is_enabled("Time it") && !window.is_enabled("Apply"));
    window.click("Pin xmss.stretch").click("Search").sees("--knob 'xmss.stretch=1' --strategy");

    window.fill("Batch size", "0").wait_for("Failed: a batch is 1 to").picture("tune-failed");
    window.fill("Batch size", "-x").wait_for("Failed: invalid value '-x' for '--size");
    Ok(())
}

fn a_pipe_is_followed_until_it_breaks() -> Outcome {
    let (reader, mut writer) = std::io::pipe().unwrap();
    let mut window = Window::open(BINARY, Opening::Pipe(Box::new(reader)));
    window.sees("Waiting for a run");
    let text = hashgrove_assets::run("slh-dsa-sha2-128f-sign").unwrap().text;
    writer.write_all(&text.as_bytes()[..text.len() / 2]).unwrap();
    window.wait_for("limited by").sees("Live").sees("Best so far, signatures a second").picture("tune-piped");
    drop(writer);
    window.wait_for("Cut short").sees("as far as they go");
    assert!(!window.has("Apply the winner"));
    Ok(())
}

fn a_remote_failure_is_named() -> Outcome {
    let failed = std::process::Command::new(BINARY)
        .args("tune slh-dsa-sha2-128f --device cuda:99 --json".split(' '))
        .output();
    let pipe = Box::new(std::io::Cursor::new(failed.unwrap().stdout));
    Window::open(BINARY, Opening::Pipe(pipe))
        .wait_for("Failed: cannot follow standard input: the run failed: ");
    Ok(())
}
