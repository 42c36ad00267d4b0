//! The Tune screen.

use std::io::Write;

use hashgrove_dashboard::Opening;
use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;

use crate::Outcome;
use crate::window::{BINARY, Window};

pub fn tests() -> Vec<Trial> {
    trials![
        a_live_run_is_stopped_and_its_winner_applied,
        a_pipe_is_followed_until_it_breaks,
        a_remote_failure_is_named
    ]
}

fn a_live_run_is_stopped_and_its_winner_applied() -> Outcome {
    let mut window = Window::with_adapter_on("Tune")?;
    window.sees("Nothing has been tuned yet").picture("tune-empty");
    window.choose("Scheme", "slh-dsa-shake-128f").choose("Operation", "keygen").choose("Device", "wgpu:0");
    window.fill("Batch size", "0").click("Start").wait_for("Failed: a batch is 1 to").picture("tune-failed");
    window.fill("Batch size", "-x").click("Start").wait_for("Failed: invalid value '-x' for '--size");

    window.fill("Batch size", "64").fill("Budget", "900");
    window.sees("hashgrove tune slh-dsa-shake-128f --op keygen --device wgpu:0 --size 64 --strategy pruned --budget 900");
    window
        .click("Start")
        .wait_for("Live")
        .wait_for("% of the peak")
        .sees("reports no registers")
        .picture("tune-live");
    assert!(!window.is_enabled("Apply the winner"));

    window.click("Stop").wait_for("Winner, keys a second").sees("Stopped");
    assert!(!window.path("home/profiles").exists());
    window.click("Apply the winner").sees("Applied").picture("tune-finished");
    assert_eq!(window.path("home/profiles").read_dir().unwrap().count(), 1);
    window.click("Recordings").click("tune 3: slh-dsa-shake-128f").sees("Winner, keys a second");
    Ok(())
}

fn a_pipe_is_followed_until_it_breaks() -> Outcome {
    let (reader, mut writer) = std::io::pipe().unwrap();
    let mut window = Window::open(BINARY, Opening::Pipe(Box::new(reader)));
    window.sees("Waiting for a run");
    let text = hashgrove_assets::RECORDINGS[0].text;
    writer.write_all(&text.as_bytes()[..text.len() / 2]).unwrap();
    window.wait_for("Limited by").sees("Live").sees("Best so far, signatures a second").picture("tune-piped");
    drop(writer);
    window.wait_for("Cut short").sees("as far as they go");
    assert!(!window.is_enabled("Apply the winner"));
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
