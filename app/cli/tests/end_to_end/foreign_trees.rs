//! Other programs' leaves, roots and proofs.

use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;
use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox, as_windows_saves};

pub fn tests() -> Vec<Trial> {
    trials![
        other_programs_leaves_give_their_roots,
        other_programs_proofs_verify,
        json_is_read_however_it_was_saved,
        base64_that_could_be_misread_is_refused,
        an_array_gives_the_root_of_its_values,
        ranges_and_all_name_leaves,
        consistency_is_proved_and_verified,
    ]
}

const BLOCK: &str = "851d9e245700de5fafdbaa0214ccd39ae166ea91f5b497e6189b7ffadf3ae4ca";
const LOG: &str = "98c97f0ba3175cd08b031dd084b9dc4e649b64d1a28e6ea694646503173ab587";
const OLDER_LOG: &str = "9799f307517ef517c2205df9b67762bf34756b20099fb7dfcce76bcebd273b2e";
const ELEMENTS: &str = "15064728126975588673,10314245681893968020,11300930272442645327,2830815762300183090";
const FIELD: &str = "poseidon2-plonky3";

fn other_programs_leaves_give_their_roots() -> Outcome {
    let sandbox = Sandbox::with_inputs()?;
    let chunks = "ssz ssz-last-chunk/a.ssz --format binary --leaf-bytes 32 --height 38";
    for (arguments, status, said) in [
        ("poseidon2-plonky3 grouped-digits/a.tsv", 2, "one kind of separator"),
        ("poseidon2-miden hex-words/a.txt", 2, "--format hex"),
        (
            "poseidon2-miden hex-words/a.txt --format hex",
            0,
            "548c1b564f47a910ffea75d6d8d10e7755b5bd82f81f03addc7f44ad2eb944e7",
        ),
        ("poseidon2-miden hex-words/c.txt --hashed", 2, "--format hex"),
        ("ssz ssz-length/a.txt --height 32 --mix-length 3", 2, "cannot have 5 chunks"),
        (
            "rfc6962 lines-encoding/a.txt --format lines",
            0,
            "92605f216082facb3d0bdc661ba61336afea0f8b195656939365c911e2b8ec50",
        ),
        ("bitcoin base64-and-json-leaves/a-getblock.json --format json", 0, BLOCK),
        ("bitcoin base64-and-json-leaves/a-getblock.json", 2, "give --format json"),
        ("rfc6962 base64-and-json-leaves/c-get-entries.json --format json", 0, OLDER_LOG),
        (
            "rfc6962 base64-and-json-leaves/d-entries.b64 --format base64",
            0,
            "7caa345dbd892a66454d6c6512ea3c3ea3f0d3ec21be3fc2e2375705fd38f672",
        ),
        ("poseidon-plonky2 field-digests/a.csv --root-format elements", 0, ELEMENTS),
        ("poseidon-plonky2 field-digests/a.csv --json", 0, r#""elements":["15064728126975588673","#),
        (
            &format!("{chunks} --mix-length 5"),
            0,
            "9d3cc7322499729e95054e07c00014100335f8f991f4ff3dccb2ab8c2f360123",
        ),
        (&format!("{chunks} --mix-length 6"), 2, "cut short"),
        (chunks, 2, "cut short"),
    ] {
        sandbox.run(&format!("tree root {arguments}")).exits(status, said);
    }
    sandbox
        .pipe("tree root poseidon-plonky2 - --root-format elements", "[1, 2, 3, 4],\r\n [5 6 7 8]\r\n")
        .exits(0, ELEMENTS);
    Ok(())
}

fn other_programs_proofs_verify() -> Outcome {
    let sandbox = Sandbox::with_inputs()?;
    let txid = "4f6f38c550660d612fd829e811b0ad6dbcede307e25336194bf40cf202b6700e";
    let leaf_hash = "61ca1139f6815841d5baf2d0d2d9bd9dfee97c898dd6f7ba0c0aa941ee6c01eb";
    let reversed = hex::encode(Vec::from_iter(hex::decode(BLOCK).unwrap().into_iter().rev()));
    let rekor = "--root 1679e3d7752ed63764b0f7381d92daa4a5f7dbd755943e7e30636c8aa06ad573";
    let deposits =
        "--height 32 --mix-length 3 --root 18d58336e2c74acca9f0bd3232e074a6aebe5dd4bc8e9b67854f5b8ee823beb0";
    let ours = "rfc6962 base64-and-json-leaves/f-proof.jsonl --size 7 --root mMl/C6MXXNCLAx3QhLncTmSbZNGijm6mlGRlAxc6tYc=";
    let field = format!("poseidon-plonky2 field-digests/a-proof.jsonl --size 2 --root {ELEMENTS}");
    for (arguments, status, said) in [
        (format!("bitcoin proof-files/a-indented.json --size 6 --root {BLOCK}"), 0, "valid"),
        (format!("bitcoin proof-files/a-indented.json --size 6 --root {reversed}"), 1, "bytes reversed"),
        (format!("ssz deposit-proof/a.jsonl --size 3 {deposits}"), 0, "valid"),
        (
            format!("bitcoin proof-files/c-electrum.json --size 6 --root {BLOCK} --leaf {txid}"),
            0,
            "leaf 4: valid",
        ),
        (
            format!("bitcoin proof-files/c-electrum.json --size 6 --root {BLOCK} --leaf {BLOCK}"),
            1,
            "does not lead",
        ),
        (format!("bitcoin proof-files/c-electrum.json --size 6 --root {BLOCK}"), 2, "give --leaf"),
        (
            format!("rfc6962 proof-files/d-ct.json --size 7 --root {LOG} --hashed --leaf {leaf_hash}"),
            0,
            "leaf 3: valid",
        ),
        (
            format!(
                "rfc6962 proof-files/d-ct.json --size 7 --root {LOG} --format base64 --leaf ZW50cnkgMw=="
            ),
            0,
            "valid",
        ),
        (
            format!("rfc6962 public/sigstore-happy-path-v0.3.json --size 75408393 {rekor}"),
            0,
            "leaf 75408392: valid",
        ),
        (
            format!("rfc6962 public/sigstore-happy-path-v0.3.json --size 75408394 {rekor}"),
            1,
            "`size` disagrees",
        ),
        (
            format!("rfc6962 public/sigstore-happy-path-v0.3.json --size 75408393 {rekor} --leaf 00"),
            1,
            "another leaf",
        ),
        (ours.into(), 0, "valid"),
        (format!("{ours} --leaf 656e7472792034"), 1, "another leaf"),
        (format!("{field} --leaf-elements 4"), 0, "valid"),
        (format!("{field} --leaf [1,2,3,4]"), 0, "valid"),
        (format!("{field} --leaf 1,2,3"), 1, "another leaf"),
    ] {
        sandbox.run(&format!("tree verify {arguments}")).exits(status, said);
    }
    sandbox.run_with(&format!("tree verify {ours} --format lines --leaf"), &["entry 3"]).exits(0, "valid");
    Ok(())
}

fn root(sandbox: &Sandbox, tree: &str, contents: impl Into<Vec<u8>>) -> String {
    sandbox.pipe(&format!("tree root {tree} -"), contents).succeeds().out
}

fn json_is_read_however_it_was_saved() -> Outcome {
    let sandbox = Sandbox::new();
    let expected = root(&sandbox, "rfc6962", "00\nab\n");
    for text in [
        "[\n \"00\",\n \"0xAB\"\n]\n",
        r#"{"result":{"tx":[{"txid":"00","vin":[]},{"txid":"ab"}]},"error":null}"#,
        "{\"entries\":[{\"leaf_input\":\"AA==\"}]}\n{\"entries\":[{\"leaf_input\":\"qw==\"}]}",
    ] {
        assert_eq!(root(&sandbox, "rfc6962 --format json", text), expected, "{text}");
        assert_eq!(root(&sandbox, "rfc6962 --format json", as_windows_saves(text)), expected, "{text}");
    }
    let rows = r#"[[18446744069414584320, "2"], ["0x3", 4]]"#;
    assert_eq!(
        root(&sandbox, &format!("{FIELD} --format json"), rows),
        root(&sandbox, FIELD, "18446744069414584320,2\n3,4")
    );
    for (tree, text, cause) in [
        ("rfc6962", r#"["00", "ab""#, "EOF"),
        ("rfc6962", r#"["00"] ["ab"]"#, "trailing"),
        ("rfc6962", r#"{"tx":[],"tx":["00"]}"#, "two arrays"),
        ("rfc6962", r#"{"leaves":["00"]}"#, "neither"),
        ("rfc6962", r#"["00", 12]"#, "item 1: expected a string"),
        ("rfc6962", &r#"{"result":"#.repeat(100_000), "recursion limit"),
        (FIELD, "[[1.8e19]]", "in all its digits"),
        (FIELD, "[[1,2],[3]]", "leaf 1"),
        (FIELD, r#"["1000000000000000"]"#, "may be one number"),
    ] {
        sandbox.pipe(&format!("tree root {tree} - --format json"), text).exits(2, cause);
    }
    Ok(())
}

fn base64_that_could_be_misread_is_refused() -> Outcome {
    let (sandbox, tree) = (Sandbox::new(), "rfc6962 --format base64");
    let expected = root(&sandbox, "rfc6962", "fbff\n00\n");
    for contents in ["+/8=\nAA==\n\n".into(), "-_8\r\"AA\",\r".into(), as_windows_saves("+/8=\nAA==")] {
        assert_eq!(root(&sandbox, tree, contents), expected);
    }
    for (text, cause) in [
        (format!("{}\nAA==\n", "A".repeat(76)), "wrapped at 76"),
        ("AA==\n\nAA==\n".into(), "line 2"),
        ("AA== AA==\n".into(), "is not Base64"),
    ] {
        sandbox.pipe(&format!("tree root {tree} -"), text).exits(2, cause);
    }
    Ok(())
}

fn npy(values: &str, is_by_column: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_by_column { "True" } else { "False" };
    let header =
        format!("{:117}\n", format!("{{'descr': {values}, 'fortran_order': {order}, 'shape': {shape}, }}"));
    [b"\x93NUMPY\x01\0\x76\0", header.as_bytes(), data].concat()
}

fn an_array_gives_the_root_of_its_values() -> Outcome {
    let sandbox = Sandbox::new();
    let (expected, by_row) =
        (root(&sandbox, FIELD, "1,2,3\n4,5,6"), [1u64, 2, 3, 4, 5, 6].map(u64::to_le_bytes).concat());
    for array in [
        npy("'<u8'", false, "(2, 3)", &by_row),
        npy("'<i8'", false, "(2, 3, 1)", &by_row),
        npy("'>u2'", false, "(2, 3)", &[0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6]),
        npy("'|u1'", true, "(2, 3)", &[1, 4, 2, 5, 3, 6]),
    ] {
        sandbox.write("rows.npy", &array);
        assert_eq!(sandbox.run(&format!("tree root {FIELD} rows.npy")).succeeds().out, expected);
        assert_eq!(root(&sandbox, &format!("{FIELD} --format npy"), array), expected);
        let job = json!({"op": "root", "scheme": FIELD, "leaves": {"file": "rows.npy"}});
        assert_eq!(sandbox.jobs(&[job])[0]["root"], expected.trim());
    }
    let txids = Vec::from_iter(0..64);
    assert_eq!(
        root(&sandbox, "bitcoin --format npy", npy("'|u1'", false, "(2, 32)", &txids)),
        root(&sandbox, "bitcoin --format binary --leaf-bytes 32", txids)
    );
    for (array, cause) in [
        (npy("'<u8'", false, "(3, 3)", &by_row), "not that of the 3 rows"),
        (npy("'<u8'", false, "(1, 3)", &by_row), "not that of the 1 rows"),
        (npy("'<u8'", true, "(1099511627776, 3)", &by_row), "not that of"),
        (npy("'<u8'", false, "(2, 4294967296, 4294967296)", &by_row), "1 byte to 64 MiB"),
        (npy("'<f8'", false, "(2, 3)", &by_row), "floats are rounded"),
        (npy("'|i1'", false, "(1, 2)", &[1, 0xff]), "row 0: element 2 is negative"),
        (npy("[('a', '<u8')]", false, "(6,)", &by_row), "not plain numbers"),
        (npy("'|O'", false, "(6,)", &by_row), "not plain numbers"),
    ] {
        sandbox.write("rows.npy", &array);
        sandbox.run(&format!("tree root {FIELD} rows.npy")).exits(2, cause);
    }
    Ok(())
}

fn with_log() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("log", String::from_iter((0..7).map(|number| format!("entry {number}\n"))));
    sandbox
}

fn ranges_and_all_name_leaves() -> Outcome {
    let sandbox = with_log();
    let prove = |at: &str| sandbox.run(&format!("tree prove rfc6962 log --format lines --at {at}"));
    assert_eq!(prove("6,1-3 --at 0").succeeds().out, prove("6,1,2,3,0").out);
    assert_eq!(prove("all").succeeds().out, prove("0-6").out);
    prove("5-7").exits(2, "index 7 is outside");
    prove("3-1").exits(2, "backwards");
    prove("0-18446744073709551615").exits(2, "give all");
    Ok(())
}

fn consistency_is_proved_and_verified() -> Outcome {
    let sandbox = with_log();
    let proof = sandbox
        .run("tree prove-consistency rfc6962 log --format lines --old-size 4")
        .succeeds()
        .json()
        .remove(0);
    assert_eq!(sandbox.jobs(std::slice::from_ref(&proof))[0]["valid"], true);
    let in_base64 = |node: &Value| {
        base64::Engine::encode(
            &base64::prelude::BASE64_STANDARD,
            hex::decode(node.as_str().unwrap()).unwrap(),
        )
    };
    let of_a_log =
        json!({"consistency": Vec::from_iter(proof["path"].as_array().unwrap().iter().map(in_base64))});
    let reversed = hex::encode(Vec::from_iter(hex::decode(LOG).unwrap().into_iter().rev()));
    for file in [&proof, &of_a_log, &json!({"hashes": proof["path"]})] {
        let verify = |old_size, root: &str| {
            let heads = format!("--old-root {OLDER_LOG} --old-size {old_size} --root {root} --size 7");
            sandbox.pipe(&format!("tree verify-consistency rfc6962 - {heads}"), file.to_string())
        };
        verify(4, LOG).exits(0, "valid");
        verify(3, LOG).exits(1, "INVALID");
        verify(4, &reversed).exits(1, "bytes reversed");
    }
    sandbox
        .run("tree prove-consistency rfc6962 log --format lines --old-size 8")
        .exits(2, "from 1 to the size");
    Ok(())
}
