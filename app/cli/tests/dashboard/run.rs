//! The Run screen.

use std::fs;

use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;
use serde_json::json;

use crate::Outcome;
use crate::window::Window;

pub fn tests() -> Vec<Trial> {
    trials![
        a_key_is_made_and_files_are_signed_and_verified,
        a_stateful_key_is_made_and_its_indices_are_shown,
        a_tree_is_built_and_its_proofs_are_verified,
        a_job_file_runs_and_its_first_failure_is_shown,
        stopping_or_closing_ends_the_work_and_it_can_go_on,
        stopping_or_closing_leaves_no_leaves,
    ]
}

fn with_key(scheme: &str) -> Window {
    let mut window = Window::on("Run");
    window.choose("Device", "cpu").choose("Scheme", scheme).fill_path("New key file", "my key");
    window.click("Make").wait_for("Done.").sees("Fingerprint");
    window
}

fn a_stateful_key_is_made_and_its_indices_are_shown() -> Outcome {
    let mut window = with_key("lms-sha256-m32-h10-w8");
    window.sees("Never copy it").picture("run-stateful-key");
    fs::write(window.path("boot"), "boot").unwrap();
    window.click("Sign files").drop_file("boot").click("Sign").wait_for("Done.").sees("with index 0");
    window.picture("run-stateful-signed").click("Verify files").click("Verify").wait_for("Valid");
    Ok(())
}

fn a_key_is_made_and_files_are_signed_and_verified() -> Outcome {
    // Its keys are raw, so the later commands need to be told the scheme.
    let mut window = with_key("sphincs-sha256-128f-simple");
    window
        .picture("run-key")
        .click("Make")
        .wait_for("Failed: cannot write")
        .sees("a new key replaces no file");

    fs::create_dir(window.path("dist")).unwrap();
    ["dist/a", "dist/b", "-c"].iter().for_each(|name| fs::write(window.path(name), name).unwrap());
    window.click("Sign files").wait_for("It still needs a file").picture("run-empty").drop_file("dist");
    window.fill_path("File or folder", "-c").sees("2 paths added").fill("Context", "--it's").click("Sign");
    window
        .wait_for("Failed: sphincs-sha256-128f-simple takes no context")
        .wait_until(|window| !window.has("Running"));
    window.control("Context").set_text_value_accesskit("");
    window.settle();
    window.click("Sign").wait_for("Done.").sees("-c.sig").picture("run-signed");

    window.click("Verify files").click("Verify").wait_for("all 3 files are valid").wait_for("Done.");
    fs::write(window.path("dist/b"), "changed").unwrap();
    fs::remove_file(window.path("-c.sig")).unwrap();
    window
        .click("Verify")
        .wait_until(|window| window.has("Invalid or failed: 2 of 3.") && !window.has("Running"));
    window.sees("Changed").sees("Valid");
    assert!(!window.has("Done."));

    fs::rename(window.path("dist/a"), window.path("dist/c")).unwrap();
    fs::remove_file(window.path("dist/a.sig")).unwrap();
    window.click("Verify").wait_for("Renamed").wait_for("3 of 3.").picture("run-invalid");
    window.click("Check each file alone, without a manifest").sees("--no-manifest");
    window.click("Sign files").click("Sign only the manifest").sees("--manifest-only");
    Ok(())
}

fn a_tree_is_built_and_its_proofs_are_verified() -> Outcome {
    let mut window = Window::on("Run");
    fs::write(window.path("rows.csv"), "0,1\n2,3\n4,5\n6,7\n").unwrap();
    window
        .click("Find a tree's root")
        .drop_file("rows.csv")
        .click("Build")
        .wait_for("line 1: \"0,1\" is not hex");
    window
        .wait_until(|window| !window.has("Running"))
        .choose("Scheme", "poseidon-t3 (insecure)")
        .click("Build");
    window.wait_for("Done.").sees("0b551f9f05e7b58b").picture("run-root");

    window.click("Prove leaves").fill("Leaves to prove", "0, 3").fill_path("File of proofs", "proofs");
    window.click("Prove").wait_for("Done.").picture("run-prove");
    window.click("Verify proofs").fill("Elements in a leaf", "2").click("Verify");
    window.wait_for("all 2 proofs are valid").wait_for("Done.");

    let proofs = fs::read_to_string(window.path("proofs")).unwrap();
    fs::write(window.path("proofs"), proofs.replace("\"index\":3", "\"index\":2")).unwrap();
    window.click("Verify").wait_for("Invalid or failed: 1 of 2.").sees("does not lead").picture("run-proofs");
    Ok(())
}

fn a_job_file_runs_and_its_first_failure_is_shown() -> Outcome {
    let (mut window, job) = (Window::on("Run"), "{\"op\":\"keygen\",\"scheme\":\"slh-dsa-sha2-128f\"}\n");
    fs::write(window.path("jobs"), job.repeat(2)).unwrap();
    window.click("Run a job file").drop_file("jobs").fill_path("Results", "results");
    window.click("Run the jobs").wait_for("Done.").sees("ran 2 jobs");
    assert_eq!(fs::read_to_string(window.path("results")).unwrap().matches("\"ok\":true").count(), 2);

    fs::write(window.path("jobs"), format!("{job}{}", job.replace("scheme", "schem"))).unwrap();
    window.click("Run the jobs").wait_for("Failed: cannot write").sees("it holds a private key");
    window
        .fill_path("Results", "more results")
        .click("Run the jobs")
        .wait_for("Failed: 1 of 2 jobs")
        .sees("line 2: unknown field")
        .picture("run-failed");
    Ok(())
}

fn stopping_or_closing_ends_the_work_and_it_can_go_on() -> Outcome {
    let mut window = Window::on("Run");
    let hours_of_jobs = "{\"op\":\"keygen\",\"scheme\":\"slh-dsa-shake-256s\"}\n".repeat(100_000);
    fs::write(window.path("jobs"), hours_of_jobs).unwrap();
    let results = |window: &Window| fs::read_to_string(window.path("results")).unwrap_or_default();
    let has_ended =
        |window: &Window| fs::File::open(window.path("results.resume")).unwrap().try_lock().is_ok();
    window.click("Run a job file").choose("Device", "cpu").drop_file("jobs").fill_path("Results", "results");

    window.click("Run the jobs").wait_for("running jobs").wait_until(|window| results(window).contains('\n'));
    window.picture("run-running").click("Stop").wait_for("Stopped before the end");
    let before = results(&window);
    window.click("Run the jobs").wait_for("it holds an unfinished run");

    window.click("Go on from the results that are there").click("Run the jobs");
    window.wait_until(|window| results(window).len() > before.len());
    *window.harness.state_mut() = None;
    assert!(results(window.wait_until(has_ended)).starts_with(&before));
    Ok(())
}

fn stopping_or_closing_leaves_no_leaves() -> Outcome {
    let mut window = Window::on("Run");
    let seed = "00".repeat(16);
    let job = json!({"op": "expand", "scheme": "ggm-spongent-128", "seed": seed, "depth": 25, "out": window.path("out/leaves")});
    fs::write(window.path("jobs"), job.to_string()).unwrap();
    fs::create_dir(window.path("out")).unwrap();
    let is_empty = |window: &Window| window.path("out").read_dir().unwrap().next().is_none();
    let has_begun = |window: &Window| {
        fs::read_to_string(window.path("results.resume")).is_ok_and(|notes| notes.contains("making"))
    };
    let has_ended =
        |window: &Window| fs::File::open(window.path("results.resume")).unwrap().try_lock().is_ok();
    window.click("Run a job file").choose("Device", "cpu").drop_file("jobs").fill_path("Results", "results");
    window.click("Run the jobs").wait_until(has_begun).click("Stop").wait_for("Stopped before the end");
    assert!(is_empty(&window));

    fs::remove_file(window.path("results.resume")).unwrap();
    window.click("Run the jobs").wait_until(has_begun);
    *window.harness.state_mut() = None;
    assert!(is_empty(window.wait_until(has_ended)));
    Ok(())
}
