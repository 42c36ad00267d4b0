//! The jobs of Merkle trees, and of a prover's commitments.

use hashgrove_tests::trial::Trial;
use hashgrove_tests::{trials, vectors};
use serde_json::json;

use crate::sandbox::{Outcome, Sandbox, with};

pub fn tests() -> Vec<Trial> {
    trials![
        a_log_proves_its_entries_and_its_growth,
        a_sparse_tree_takes_any_index,
        a_bad_tree_job_fails_alone,
        matrices_are_committed_to_and_opened,
        a_bad_commitment_fails_alone
    ]
}

fn a_log_proves_its_entries_and_its_growth() -> Outcome {
    let (sandbox, known) = (Sandbox::new(), vectors::json("merkle/rfc6962-roots.json")?);
    let (leaves, roots) = (&known["leaves"], &known["rootsBySize"]);
    sandbox.write(
        "log",
        vectors::list(leaves)
            .iter()
            .map(|leaf| format!("0x{}\n", leaf.as_str().unwrap()))
            .collect::<String>(),
    );
    let job = |op, more| with(json!({"op": op, "scheme": "rfc6962"}), more);
    let built = sandbox.jobs(&[
        job("root", json!({"leaves": {"file": "log"}})),
        job("prove", json!({"leaves": leaves, "at": [5]})),
        job("prove_consistency", json!({"leaves": leaves, "old_size": 3})),
    ]);
    assert_eq!(built[0], json!({"ok": true, "root": roots[8], "size": 8}));
    assert_eq!([&built[2]["old_root"], &built[2]["root"]], [&roots[3], &roots[8]]);

    let tree = json!({"root": roots[8], "size": 8});
    let entry = job(
        "verify_proof",
        with(with(tree.clone(), built[1]["proofs"][0].clone()), json!({"leaf": leaves[5]})),
    );
    let growth = job(
        "verify_consistency",
        with(tree, json!({"old_size": 3, "old_root": roots[3], "path": built[2]["path"]})),
    );
    let lies = [
        with(entry.clone(), json!({"leaf": {"text": "other"}})),
        with(entry.clone(), json!({"size": 6})),
        with(entry.clone(), json!({"hashed": true})),
        with(entry.clone(), json!({"size": u64::MAX, "index": u64::MAX - 1})),
        with(growth.clone(), json!({"old_root": roots[2]})),
        with(growth.clone(), json!({"old_size": 0})),
        with(growth.clone(), json!({"old_size": 9})),
        with(growth.clone(), json!({"size": u64::MAX})),
    ];
    assert_eq!(sandbox.jobs(&[entry, growth]), vec![json!({"ok": true, "valid": true}); 2]);
    let verdicts = sandbox.jobs(&lies);
    assert_eq!(
        verdicts
            .iter()
            .filter(|own| own["ok"] == true && own["valid"] == false && own["reason"].is_string())
            .count(),
        lies.len()
    );
    Ok(())
}

fn a_sparse_tree_takes_any_index() -> Outcome {
    let (sandbox, [a, b, empty]) = (Sandbox::new(), ["aa", "bb", "00"].map(|byte| byte.repeat(32)));
    let (last, tall) = (u64::MAX.to_string(), json!({"scheme": "ssz", "height": 64}));
    let prove = json!({"op": "prove", "leaves": [a, b], "indices": [last, 1], "at": [u64::MAX, 2]});
    let tree = sandbox.jobs(&[with(tall.clone(), prove)]).remove(0);
    assert_eq!(
        [&tree["size"], &tree["proofs"][0]["index"], &tree["proofs"][1]["index"]],
        [&json!(2), &json!(last), &json!(2)]
    );
    let verify = |at: usize, leaf| {
        with(
            with(tall.clone(), tree["proofs"][at].clone()),
            json!({"op": "verify_proof", "root": tree["root"], "size": 2, "leaf": leaf}),
        )
    };
    let verdicts = sandbox.jobs(&[verify(0, &a), verify(1, &empty), verify(1, &b)]);
    assert_eq!(Vec::from_iter(verdicts.iter().map(|verdict| &verdict["valid"])), [true, true, false]);

    let roots = sandbox.jobs(&[
        json!({"op": "root", "scheme": "ssz", "leaves": [a, b], "indices": [5, 1]}),
        json!({"op": "root", "scheme": "ssz", "leaves": [empty, b, empty, empty, empty, a]}),
    ]);
    assert!(roots[0]["root"].is_string() && roots[0]["root"] == roots[1]["root"]);
    Ok(())
}

fn a_bad_tree_job_fails_alone() -> Outcome {
    let leaf = "aa".repeat(32);
    let good = json!({"op": "root", "scheme": "ssz", "leaves": [leaf, leaf]});
    let mistakes = [
        (json!({"indices": [7, 7]}), "index 7 is given twice, for leaves 0 and 1"),
        (json!({"indices": [7]}), "the leaves number 2 or more, and the indices 1"),
        (json!({"indices": [0, 8], "height": 3}), "index 8 is outside a tree of height 3"),
        (json!({"indices": [0, -1]}), "item 1"),
        (json!({"indices": [0, 1], "scheme": "bitcoin"}), "takes no indices"),
        (json!({"leaves": [leaf, "aa"]}), "leaf 1"),
        (json!({"leaves": ["ff".repeat(8)], "scheme": "rpo-miden"}), "leaf 0: element 1 is not below p"),
        (json!({"leaves": {"file": "missing"}}), "cannot read missing"),
        (json!({"leaves": {"file": "x", "formt": "hex"}}), "formt"),
        (json!({"at": [0]}), "unknown field"),
        (json!({"op": "prove"}), "at"),
        (json!({"op": "prove_consistency", "old_size": 1}), "no consistency proofs"),
        (
            json!({"op": "prove_consistency", "old_size": 3, "scheme": "rfc6962"}),
            "from 1 to the size, 2, not 3",
        ),
    ];
    Sandbox::new().each_fails_alone(&good, &mistakes);
    Ok(())
}

/// Rows of so many 4-byte `elements`, which count up from `first`.
fn rows_in_hex(first: u32, rows: u32, elements: u32) -> Vec<String> {
    let row =
        |row: u32| Vec::from_iter((0..elements).flat_map(|at| (first + row * elements + at).to_le_bytes()));
    (0..rows).map(row).map(hex::encode).collect()
}

fn matrices_are_committed_to_and_opened() -> Outcome {
    let (sandbox, tall, short) = (Sandbox::new(), rows_in_hex(0, 4, 2), rows_in_hex(8, 2, 1));
    sandbox.write("tall.csv", "0,1\n2,3\n4,5\n6,7\n");
    sandbox.write("short.csv", "8\r\n9\r\n");
    let job = |op, more| with(json!({"op": op, "scheme": "poseidon2-koalabear"}), more);
    let built = sandbox.jobs(&[
        job("prove", json!({"matrices": [short, {"file": "tall.csv"}], "cap_height": 1, "at": [2]})),
        job("root", json!({"matrices": [tall, short]})),
        job("root", json!({"leaves": tall, "cap_height": 0})),
        job("root", json!({"leaves": tall})),
    ]);
    let (cap, proof) = (&built[0]["cap"], &built[0]["proofs"][0]);
    assert_eq!(
        [&built[0]["dimensions"], &proof["rows"]],
        [&json!([[2, 1], [4, 2]]), &json!([short[1], tall[2]])]
    );
    assert_eq!([&built[1]["root"], &built[1]["cap"]], [&built[0]["root"], &json!(null)]);
    assert_eq!(built[2]["cap"], json!([built[3]["root"]]));
    let printed =
        sandbox.run("tree root poseidon2-koalabear tall.csv short.csv --cap-height 1").succeeds().out;
    assert_eq!(json!(Vec::from_iter(printed.lines())), *cap);

    let opening =
        job("verify_opening", with(proof.clone(), json!({"cap": cap, "dimensions": built[0]["dimensions"]})));
    let lies =
        [json!({"index": 3}), json!({"rows": [short[0], tall[2]]}), json!({"dimensions": [[2, 2], [4, 1]]})];
    let claims =
        Vec::from_iter([json!({})].into_iter().chain(lies).map(|change| with(opening.clone(), change)));
    assert_eq!(
        Vec::from_iter(sandbox.jobs(&claims).iter().map(|verdict| &verdict["valid"])),
        [true, false, false, false]
    );
    Ok(())
}

fn a_bad_commitment_fails_alone() -> Outcome {
    let (rows, p) = (rows_in_hex(0, 4, 2), hex::encode(0x7800_0001u32.to_le_bytes()));
    let good = json!({"op": "root", "scheme": "poseidon2-babybear", "matrices": [rows]});
    let mistakes = [
        (json!({"matrices": []}), "there are no matrices"),
        (json!({"matrices": [rows, []]}), "matrix 1 has no rows"),
        (json!({"matrices": [rows, [p]]}), "element 1 is not below p = 2^31 - 2^27 + 1"),
        (json!({"matrices": [[rows[0], "00000000"]]}), "matrix 0: the leaves: leaf 1"),
        (json!({"matrices": [rows, rows[..3]]}), "matrix 1 has 3 rows"),
        (json!({"cap_height": 3}), "taller than the tree"),
        (json!({"cap_height": 17}), "from 0 to 16"),
        (json!({"leaves": rows}), "either `matrices` or `leaves`"),
        (json!({"hashed": true}), "unknown field"),
        (json!({"scheme": "ssz"}), "takes no matrices and no cap"),
        (json!({"op": "prove", "at": [0, 4]}), "index 4 is outside a tree of size 4"),
    ];
    Sandbox::new().each_fails_alone(&good, &mistakes);
    Ok(())
}
