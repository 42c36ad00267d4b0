//! The Analyse screen.

use egui::Role;
use egui_kittest::kittest::Queryable;
use hashgrove_dashboard::Opening;
use hashgrove_tests::trial::Trial;
use hashgrove_tests::{sample, trials};

use crate::Outcome;
use crate::window::Window;

pub fn tests() -> Vec<Trial> {
    trials![
        each_topic_opens_on_a_recording,
        any_kernels_occupancy_is_known_without_a_card,
        each_topic_is_measured,
        a_trees_time_is_split_by_level,
        a_ggm_tree_is_measured_by_depth_and_block,
        two_runs_are_compared
    ]
}

fn each_topic_opens_on_a_recording() -> Outcome {
    let mut window = Window::open("no-such-hashgrove", Opening::Overview);
    window.settle().click("Analyse");
    for (topic, source) in [
        ("Block size", "ssz root on"),
        ("Batch size", "slh-dsa-sha2-128f sign on"),
        ("Where time goes", "slh-dsa-sha2-128f sign on"),
        ("Roofline", "slh-dsa-sha2-128f on"),
        ("Methods", "slh-dsa-sha2-128f sign on"),
    ] {
        window
            .click(topic)
            .sees(source)
            .sees("from a recording")
            .picture(&format!("analyse-recorded-{topic}"));
    }
    assert!(
        !window
            .choose("Scheme", "rpo-miden")
            .sees("rpo-miden root is not measured yet")
            .has("from a recording")
    );
    window.click("Batch size").sees("slh-dsa-sha2-128f sign on");
    window.click("Methods").click("Show the recording of slh-dsa-sha2-128f").sees("from a recording");
    Ok(())
}

fn any_kernels_occupancy_is_known_without_a_card() -> Outcome {
    let mut window = Window::open("no-such-hashgrove", Opening::Overview);
    window
        .settle()
        .click("Analyse")
        .click("Occupancy")
        .sees("counted them for sm_90")
        .sees("Occupancy by registers");
    window
        .sees("Occupancy 25%. A multiprocessor holds 2 blocks, limited by registers")
        .picture("analyse-occupancy");
    let slider = window.harness.get_by_role_and_label(Role::Slider, "Registers in a thread");
    slider.set_value_accesskit(32.0);
    window.settle().sees("Occupancy 100%. A multiprocessor holds 8 blocks");
    window
        .choose("Card", "T4")
        .sees("Occupancy 100%. A multiprocessor holds 4 blocks")
        .sees("may differ by a few");
    window.choose("Scheme", "ggm-spongent-128").sees("ggm/descendants").sees("limited by");
    window
        .choose("Card", "wgpu")
        .sees("not known")
        .sees("that every WebGPU device allows")
        .picture("analyse-occupancy-wgpu");
    Ok(())
}

fn each_topic_is_measured() -> Outcome {
    let mut window = Window::with_adapter_on("Analyse")?;
    let mut measure = |topic: &str, first: &str, is_long: bool| {
        window.click(topic).choose("Scheme", "slh-dsa-shake-128f");
        if topic != "Roofline" {
            window.choose("Operation", "keygen");
        }
        window.sees("is not measured yet").click("Measure").sees("Running").click("Block size");
        assert!(!window.is_enabled("Measure"));
        window.click(topic).wait_for(first);
        // On lavapipe, the whole of a long one takes minutes.
        if is_long && !sample::is_wide() {
            window.click("Stop").wait_for("Stopped before the end");
        }
        assert!(
            !window.wait_for_rest().sees(first).picture(&format!("analyse-{topic}")).has("from a recording")
        );
    };
    measure("Batch size", "the CPU at", true);
    measure("Where time goes", "download: ", false);
    measure("Roofline", "keygen makes ", true);
    measure("Methods", "(MARS): ", true);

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
    for (topic, first) in
        [("Batch size", "The cpu backend reaches"), ("Block size", "threads are the fastest")]
    {
        window.click(topic).choose("Scheme", "ggm-sha3-256").click("Measure").wait_for(first);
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
    window
        .click("Compare runs")
        .wait_for(" against A")
        .sees("+20.7% against A")
        .sees("Run B, a recording")
        .picture("analyse-compare");
    assert!(!window.has("different jobs"));
    window
        .choose("Run B", "sphincs-sha256-192f-simple-fors")
        .wait_for("440 k a second")
        .sees("different jobs");

    window.drop_file("missing.jsonl").wait_for("Failed: cannot read");
    window
        .click("Analyse")
        .choose("Run A", "missing.jsonl")
        .sees("Nothing to compare")
        .sees("Failed: cannot read");
    Ok(())
}
