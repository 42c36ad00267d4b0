//! The Analyse screen.

use hashgrove_tests::trial::Trial;
use hashgrove_tests::{sample, trials};

use crate::Outcome;
use crate::window::Window;

pub fn tests() -> Vec<Trial> {
    trials![
        each_topic_is_measured,
        a_trees_time_is_split_by_level,
        a_ggm_tree_is_measured_by_depth_and_block,
        two_runs_are_compared
    ]
}

fn each_topic_is_measured() -> Outcome {
    let mut window = Window::with_adapter_on("Analyse")?;
    let is_over = |window: &Window| !window.has("Running");
    window.sees("Not measured yet").picture("analyse-empty");
    window.choose("Scheme", "slh-dsa-shake-128f").choose("Operation", "keygen").sees("--sweep --backend cpu");
    window.click("Measure").sees("Running").click("Methods");
    assert!(!window.is_enabled("Measure"));
    window.click("Batch size").wait_for("the CPU at").wait_until(is_over).picture("analyse-sizes");

    window.click("Where time goes").choose("Device", "wgpu:0").click("Measure");
    window.wait_for("slh_dsa/wots_").sees("download: ").wait_until(is_over).picture("analyse-time");

    // On lavapipe, the whole of these two takes minutes.
    for (topic, first) in [("Roofline", "keygen makes "), ("Methods", "(MARS): ")] {
        window.click(topic).click("Measure").wait_for(first);
        if !sample::is_wide() {
            window.click("Stop").wait_for("Stopped before the end");
        }
        window.wait_until(is_over).sees(first).picture(&format!("analyse-{topic}"));
    }

    // A file stands where the profiles' folder should be, which is worth a message and no more.
    std::fs::create_dir_all(window.path("home")).unwrap();
    std::fs::write(window.path("home/profiles"), "").unwrap();
    window.click("Where time goes").click("Measure").wait_for("no profiles are used");
    Ok(())
}

fn a_trees_time_is_split_by_level() -> Outcome {
    let mut window = Window::with_adapter_on("Analyse")?;
    window
        .click("Where time goes")
        .choose("Scheme", "poseidon-t3 (insecure)")
        .choose("Device", "wgpu:0")
        .click("Measure");
    window.wait_for("levels 1 to ").wait_until(|window| !window.has("Running")).picture("analyse-levels");
    Ok(())
}

fn a_ggm_tree_is_measured_by_depth_and_block() -> Outcome {
    let mut window = Window::with_adapter_on("Analyse")?;
    window.choose("Scheme", "ggm-sha3-256");
    for (topic, first) in
        [("Batch size", "The cpu backend reaches"), ("Block size", "threads are the fastest")]
    {
        window.click(topic).click("Measure").wait_for(first);
        if !sample::is_wide() {
            window.click("Stop").wait_for("Stopped before the end");
        }
        window
            .wait_until(|window| !window.has("Running"))
            .sees(first)
            .picture(&format!("analyse-ggm-{topic}"));
    }
    Ok(())
}

fn two_runs_are_compared() -> Outcome {
    let mut window = Window::on("Analyse");
    window.click("Compare runs").choose("Run B", "sphincs-sha256-192f-simple-fors");
    window.wait_for("440 k a second, -80.7% against A").sees("Run B, a recording").picture("analyse-compare");

    window.drop_file("missing.jsonl").wait_for("Failed: cannot read");
    window
        .click("Analyse")
        .choose("Run A", "missing.jsonl")
        .sees("Nothing to compare")
        .sees("Failed: cannot read");
    Ok(())
}
