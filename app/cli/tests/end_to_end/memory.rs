//! One job's memory is bounded: it streams, or is refused at a stated limit.

use hashgrove_tests::trial::{Trial, trial};
use hashgrove_tests::trials;

use crate::sandbox::{Outcome, Ran, Sandbox};

pub fn tests() -> Vec<Trial> {
    let ssz = r#""op":"prove","scheme":"ssz","height":64,"leaves":[]"#;
    let proof = r#""op":"verify_proof","scheme":"rfc6962","root":"","size":1,"index":0,"leaf":"""#;
    let ggm = r#""op":"expand","scheme":"ggm-chacha20","depth":3,"punctured":0"#;
    // A name, the job up to its list, an item of that, how many, and the outcome.
    let lists = [
        ("at", format!(r#"{ssz},"at":["#), "0", 3_000_000, (2, "at most 1,048,576 items")),
        ("sparse_at", format!(r#"{ssz},"indices":[],"at":["#), "0", 200_000, (2, "at most 131,072 items")),
        ("indices", format!(r#"{ssz},"at":[],"indices":["#), "0", 6_000_000, (2, "at most 2,097,152 items")),
        ("path", format!(r#"{proof},"path":["#), r#""""#, 4_000_000, (1, "more digests than any tree's")),
        ("path_of_files", format!(r#"{proof},"path":["#), r#"{"file":"large"}"#, 99, (1, "more digests")),
        ("copath", format!(r#"{ggm},"copath":["#), r#""""#, 4_000_000, (2, "at most 64 items")),
        (
            "empty_leaves",
            r#""op":"root","scheme":"rfc6962","leaves":["#.into(),
            r#""""#,
            3_000_000,
            (0, r#""size":3000000"#),
        ),
        (
            "leaves_in_files",
            r#""op":"root","scheme":"rfc6962","leaves":["#.into(),
            r#"{"file":"large"}"#,
            20,
            (0, r#""size":20"#),
        ),
    ];
    let lists = lists.map(|(name, start, item, count, (status, said))| {
        trial(format!("a_long_list_fits::{name}"), move || {
            let sandbox = Sandbox::new();
            sandbox.write("large", vec![0; 16 << 20]);
            sandbox.write("jobs", format!("{{{start}{}]}}", vec![item; count].join(",")));
            within_250_mb(&sandbox, "batch jobs").exits(status, said);
            Ok(())
        })
    });
    lists
        .into_iter()
        .chain(trials![a_job_of_countless_fields_is_refused, many_proofs_are_streamed_and_resumed])
        .collect()
}

fn within_250_mb(sandbox: &Sandbox, arguments: &str) -> Ran {
    sandbox.shell(&format!("ulimit -d 244000 && hashgrove {arguments} --backend cpu --threads 2"))
}

fn a_job_of_countless_fields_is_refused() -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("jobs", format!("{{{}\"op\":\"root\"}}", "\"a\":0,".repeat(5_000_000)));
    within_250_mb(&sandbox, "batch jobs").exits(2, "at most 1,000 fields");
    Ok(())
}

fn many_proofs_are_streamed_and_resumed() -> Outcome {
    const PROOFS: usize = 20_000;
    let sandbox = Sandbox::new();
    let at = Vec::from_iter((0..PROOFS).map(|index| index.to_string())).join(",");
    let job = |at: &str| {
        format!("{{\"op\":\"prove\",\"scheme\":\"ssz\",\"height\":64,\"leaves\":[],\"at\":[{at}]}}\n")
    };
    sandbox.write("jobs", job(&at) + &job("0"));
    within_250_mb(&sandbox, "batch jobs --out results").succeeds();
    let whole = sandbox.text("results");
    let first: serde_json::Value = serde_json::from_str(whole.lines().next().unwrap()).unwrap();
    let proofs = first["proofs"].as_array().unwrap();
    assert!(proofs.len() == PROOFS && proofs.iter().zip(0..).all(|(proof, index)| proof["index"] == index));

    sandbox.write("results", &whole[..whole.len() - 9]);
    within_250_mb(&sandbox, "batch jobs --out results --resume").exits(0, "with 1 earlier");
    assert!(sandbox.text("results") == whole);
    Ok(())
}
