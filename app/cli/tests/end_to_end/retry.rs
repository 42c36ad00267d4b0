//! Running failed jobs again, and results on a file system without locks.

use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;
use serde_json::json;

use crate::sandbox::{Outcome, Sandbox, lines, seed};

pub fn tests() -> Vec<Trial> {
    trials![new_results_take_the_places_of_errors, results_need_no_locks_until_they_are_resumed]
}

fn new_results_take_the_places_of_errors() -> Outcome {
    const RETRY: &str = "batch jobs --out results --retry-failed";
    let sandbox = Sandbox::with_key();
    sandbox.run("keygen lms-sha256-m32-h5-w1 --out lms").succeeds();
    let root = |file| json!({"id": file, "op": "root", "scheme": "rfc6962", "leaves": [{"file": file}]});
    let jobs = [
        root("late"),
        json!({"op": "keygen", "scheme": "slh-dsa-sha2-128f"}),
        json!({"op": "sign", "key": "lms", "message": ""}),
        json!({"op": "keygen", "scheme": "slh-dsa-sha2-128f", "seed": seed(), "out": "folder/key"}),
        root("later"),
        json!({"op": "verify", "key": "key.pub", "message": "", "signature": ""}),
        root("hello"),
    ];
    sandbox.write("jobs", lines(&jobs).replacen('\n', "\n\n", 1));
    sandbox.run("batch jobs --out results").exits(2, "3 done, 4 failed or invalid");
    let results = || Vec::from_iter(sandbox.text("results").lines().map(String::from));
    let first = results();

    // The last result is torn too, as by a kill.
    sandbox.write("results", sandbox.text("results").trim_end());
    sandbox.write("late", "a");
    sandbox.write("folder/other", "");
    sandbox.run(RETRY).exits(2, "ran 4 jobs").exits(2, "5 done, 2 failed or invalid");
    let is_new = Vec::from_iter(results().iter().zip(&first).map(|(now, before)| now != before));
    assert_eq!(is_new, [true, false, false, true, false, false, false]);
    assert_eq!(sandbox.read("folder/key"), sandbox.read("key"));

    sandbox.write("later", "b");
    sandbox.run(RETRY).exits(1, "ran 1 job ");
    assert_eq!(results()[4], sandbox.jobs(&[root("later")])[0].to_string());
    sandbox.run(RETRY).exits(1, "ran 0 jobs");
    sandbox.run("key info lms").exits(0, "31 of 32");
    sandbox.shell("test $(stat -c %a results) = 600 && ! ls -A | grep '^.hashgrove'").succeeds();

    let before = sandbox.read("results");
    sandbox.write("jobs", lines(&jobs[1..]));
    sandbox.run(RETRY).exits(2, "the jobs have changed");
    sandbox.run("batch - --out results --retry-failed").exits(2, "must be in a file");
    assert!(sandbox.read("results") == before);
    Ok(())
}

fn results_need_no_locks_until_they_are_resumed() -> Outcome {
    let sandbox = Sandbox::new();
    let preload = sandbox.preload(include_str!("mock_file_system.cpp"))?;
    sandbox.write("jobs", r#"{"op":"root","scheme":"rfc6962","leaves":[]}"#);
    let batch = |more| {
        sandbox.shell(&format!(
            "export {preload} MOCK_FILE_SYSTEM=no_locks; hashgrove batch jobs --out results {more}"
        ))
    };
    batch("").succeeds();
    batch("").succeeds();
    batch("--resume").exits(2, "has no locks");
    assert_eq!(sandbox.lines_in("results"), 1);
    Ok(())
}
