//! `tree root`, `tree prove` and `tree verify`, and the files of leaves that they read.

use hashgrove_tests::trial::Trial;
use hashgrove_tests::{trials, vectors};
use serde_json::json;

use crate::sandbox::{Outcome, Sandbox, with};

/// Of four leaves that hold 0 to 31.
const MIDEN_ROOT: &str = "c51bb2e4bd348efb48a69cfefe2df76447f6dca748e724e4a8d7a5ea430646d5";

pub fn tests() -> Vec<Trial> {
    trials![
        elements_read_the_same_however_they_were_saved,
        txids_read_the_same_however_they_were_saved,
        lines_are_their_own_bytes,
        a_bad_leaf_is_refused_with_its_place,
        an_option_that_does_not_fit_is_refused,
        no_leaf_and_one_leaf_follow_each_scheme,
        a_mutated_block_is_named_and_proves_no_extra_leaf,
        proofs_verify_only_against_what_is_trusted,
        an_inner_node_does_not_pass_as_a_leaf,
        trees_are_measured,
        blake3_is_what_b3sum_prints,
    ]
}

fn rows(between: &str, end: &str, cell: fn(u64) -> String) -> String {
    (0..4).map(|row| Vec::from_iter((8 * row..8 * row + 8).map(cell)).join(between) + end).collect()
}

fn plain_rows() -> String {
    rows(",", "\n", |number| number.to_string())
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[track_caller]
fn root(arguments: &str, input: impl Into<Vec<u8>>) -> String {
    let ran = Sandbox::new().pipe(&format!("tree root {arguments}"), input).succeeds();
    ran.out.strip_suffix('\n').unwrap().into()
}

fn elements_read_the_same_however_they_were_saved() -> Outcome {
    let decimal = |number: u64| number.to_string();
    for text in [
        plain_rows(),
        plain_rows().trim_end().into(),
        format!("\u{feff}{}", rows(";", "\r\n", decimal)),
        rows("\t", "\r", decimal),
        rows(", ", ",,\r\n\r\n", |number| format!("\"{number}\"")) + ",,,,\r\n",
        rows("  ", " \n\n", |number| format!("{number:#04X}")),
    ] {
        assert_eq!(root("poseidon2-miden -", &*text), MIDEN_ROOT, "{text:?}");
    }
    assert_eq!(root("poseidon2-miden -", utf16(&rows("\t", "\r\n", decimal))), MIDEN_ROOT);
    let binary = Vec::from_iter((0..32).flat_map(u64::to_le_bytes));
    assert_eq!(
        root(
            "poseidon2-miden - --format hex",
            binary.chunks(64).map(|leaf| hex::encode(leaf) + "\n").collect::<String>()
        ),
        MIDEN_ROOT
    );
    assert_eq!(root("Poseidon2_Miden - --format binary --leaf-bytes 64", binary), MIDEN_ROOT);
    Ok(())
}

fn txids_read_the_same_however_they_were_saved() -> Outcome {
    let blocks = vectors::json("merkle/bitcoin-blocks.json")?;
    let block = vectors::list(&blocks["blocks"]).last().unwrap();
    let txids = Vec::from_iter(vectors::list(&block["txids"]).iter().map(|txid| txid.as_str().unwrap()));
    let wire = txids.iter().flat_map(|txid| hex::decode(txid).unwrap().into_iter().rev()).collect();
    for (options, bytes) in [
        ("", txids.join("\n").into_bytes()),
        ("", format!("\u{feff} 0x{} \r\n", txids.join(" \r\n\r\n 0x").to_uppercase()).into()),
        ("", utf16(&txids.join("\r\n"))),
        ("--format binary --leaf-bytes 32", wire),
    ] {
        assert_eq!(root(&format!("bitcoin - {options}"), bytes), block["merkleRoot"]);
    }
    Ok(())
}

fn lines_are_their_own_bytes() -> Outcome {
    let expected = root("rfc6962 -", "2061\n0x\n62ff\n");
    for text in [&b" a\n\nb\xff\n"[..], b" a\r\n\r\nb\xff"] {
        assert_eq!(root("rfc6962 - --format lines", text), expected);
    }
    Sandbox::new().pipe("tree root rfc6962 - --format lines", "\u{feff}a\n").exits(0, "byte-order mark");
    Ok(())
}

fn a_bad_leaf_is_refused_with_its_place() -> Outcome {
    let digest = "ab".repeat(32);
    for (arguments, text, cause) in [
        ("rpo-miden -", "a,b\n1,2\n", "line 1: \"a\" is not a whole number"),
        ("rpo-miden -", "1,2\n\n3\n", "line 3: it has 1 element, and those before it have 2"),
        ("rpo-miden -", "1,2\n3,18446744069414584321\n", "line 2: element 2 is not below p"),
        ("rpo-miden -", "1,99999999999999999999999\n", "line 1: element 2 is not below p"),
        ("rpo-miden -", "1,-2\n", "line 1: \"-2\" is not a whole number"),
        ("rpo-miden -", "1,1.84467E+19\n", "has been rounded"),
        ("rpo-miden -", "1,,2\n", "line 1"),
        ("rpo-miden - --hashed", "1,2,3\n", "a digest of rpo-miden has 4 elements"),
        ("rescue-t3 -", "1,2,3\n", "a leaf of rescue-t3 has 2 elements"),
        ("bitcoin -", &format!("txid\n{digest}\n"), "line 1: \"txid\" is not hex"),
        ("bitcoin -", &format!("{digest}\n{digest}0\n"), "line 2"),
        ("ssz -", &format!("{digest}\nabcd\n"), "line 2: it has 2 bytes"),
        ("ssz - --format binary --leaf-bytes 32", &"x".repeat(70), "leaf 2, at byte 64: it is cut short"),
    ] {
        let ran = Sandbox::new().pipe(&format!("tree root {arguments}"), text).exits(2, cause);
        assert_eq!(ran.out, "");
    }
    Ok(())
}

fn an_option_that_does_not_fit_is_refused() -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("leaves", format!("{}\n", "ab".repeat(32)).repeat(3));
    for (arguments, cause) in [
        ("root bitcoin leaves --height 3", "takes no height"),
        ("root rfc6962 leaves --mix-length 3", "mixes in no length"),
        ("root ssz leaves --height 65", "at most 64"),
        ("root ssz leaves --height 1", "has room for 2 leaves"),
        ("root ssz leaves --format elements", "bytes, not elements"),
        ("root ssz leaves --format binary", "leaf"),
        ("root ssz missing", "cannot read missing"),
        ("root slh-dsa-sha2-128f leaves", "not a Merkle tree"),
        ("root poseidon leaves", "poseidon-t3"),
        ("prove ssz leaves --at 3", "index 3 is outside a tree of size 3"),
        ("prove ssz leaves --at 0 --out leaves", "no output replaces an input"),
        ("verify ssz leaves --root abcd --size 3", "--root"),
    ] {
        sandbox.run(&format!("tree {arguments}")).exits(2, cause);
    }
    sandbox.run("keygen ssz --out key").exits(2, "ssz");
    Ok(())
}

fn no_leaf_and_one_leaf_follow_each_scheme() -> Outcome {
    let digest = "ab".repeat(32);
    assert_eq!(root("rfc6962 -", ""), "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    assert_eq!(
        root("ssz - --height 1", "\n"),
        "f5a5fd42d16a20302798ef6ed309979b43003d2320d9f0e8ea9831a92759fb4b"
    );
    assert_eq!(
        [root("ssz -", ""), root("rpo-miden -", ""), root("rescue-t3 -", "")],
        [64, 64, 16].map(|digits| "0".repeat(digits))
    );
    for scheme in ["bitcoin", "poseidon2-plonky3"] {
        Sandbox::new().run(&format!("tree root {scheme} -")).exits(2, "there are no leaves");
    }
    for scheme in ["bitcoin", "ssz", "rfc6962 --hashed", "poseidon-plonky2 --format hex"] {
        assert_eq!(root(&format!("{scheme} -"), &*digest), digest);
    }
    Sandbox::new().pipe("tree root poseidon-t3 -", "1 2").exits(0, "secur");
    Ok(())
}

fn a_mutated_block_is_named_and_proves_no_extra_leaf() -> Outcome {
    let sandbox = Sandbox::new();
    let list = |numbers: &mut dyn Iterator<Item = u32>| {
        numbers.map(|number| format!("{number:064x}\n")).collect::<String>()
    };
    // The duplicate siblings are in the last few leaves, and then within a subtree that a device would fold.
    for (size, repeated) in [(3, 1), (6, 2), (384, 128)] {
        let (honest, mutated) = (list(&mut (0..size)), list(&mut (0..size).chain(size - repeated..size)));
        let [honest, mutated_root] =
            [&honest, &mutated].map(|text| sandbox.pipe("tree root bitcoin - --json", &**text).succeeds());
        assert_eq!(
            honest.json(),
            [json!({"ok": true, "root": mutated_root.json()[0]["root"], "size": size, "mutated": false})]
        );
        assert_eq!(mutated_root.exits(0, "CVE-2012-2459").json()[0]["mutated"], true);

        sandbox.pipe(&format!("tree prove bitcoin - --at {size}"), &*mutated).exits(2, "has no valid proof");
        let leaves = Vec::from_iter(mutated.lines());
        let proved =
            &sandbox.jobs(&[json!({"op": "prove", "scheme": "bitcoin", "leaves": leaves, "at": [size]})])[0];
        let proof = with(proved["proofs"][0].clone(), json!({"leaf": leaves[size as usize]})).to_string();
        let root = honest.json()[0]["root"].as_str().unwrap().to_owned();
        sandbox
            .pipe(&format!("tree verify bitcoin - --root {root} --size {}", size + repeated), proof)
            .exits(1, "CVE-2012-2459");
    }
    Ok(())
}

fn proofs_verify_only_against_what_is_trusted() -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("rows", plain_rows());
    sandbox.run("tree prove poseidon2-miden rows --at 3,0 --out proofs").exits(0, MIDEN_ROOT);
    let proofs = sandbox.run("tree prove poseidon2-miden rows --at 3,0").succeeds();
    assert_eq!(proofs.out, sandbox.text("proofs"));
    assert_eq!(
        sandbox.run("batch proofs").json(),
        [json!({"ok": true, "valid": true}), json!({"ok": true, "valid": true})]
    );

    let bare = format!("tree verify poseidon2-miden - --root {MIDEN_ROOT} --size 4");
    let verify = &format!("{bare} --leaf-elements 8");
    sandbox
        .pipe(verify, format!("\u{feff}{}", proofs.out.replace('\n', "\r\n\r\n")))
        .exits(0, "all 2 proofs are valid");
    sandbox.pipe(&bare, &*proofs.out).exits(2, "--leaf-elements");
    sandbox.pipe(verify, "\n").exits(2, "there is no proof");

    let (proof, zeros) = (&proofs.json()[0], "0".repeat(64));
    for (field, value, reason) in [
        ("index", json!(2), "does not lead"),
        ("index", json!("18446744073709551615"), "outside a tree of size 4"),
        ("path", json!([proof["path"][0]]), "the path's length is 1"),
        ("path", json!(vec![&zeros; 100_000]), "more digests than any tree's"),
        ("path", json!([zeros, "ff".repeat(32)]), "not below p"),
        ("leaf", json!(zeros), "not of 8 elements"),
        ("size", json!(3), "`size` disagrees"),
        ("root", json!(zeros), "`root` disagrees"),
        ("hashed", json!(true), "`hashed` disagrees"),
        ("height", json!(2), "`height` disagrees"),
        ("scheme", json!("rpo-miden"), "`scheme` disagrees"),
    ] {
        let mut forged = proof.clone();
        forged[field] = value;
        let ran = sandbox.pipe(verify, format!("{forged}\n{proof}\n"));
        ran.exits(1, reason).exits(1, "line 2, leaf 3: valid").exits(1, "of 2 proofs, 1 INVALID");
    }
    Ok(())
}

fn an_inner_node_does_not_pass_as_a_leaf() -> Outcome {
    let (sandbox, leaves) =
        (Sandbox::new(), (0..4).map(|number| format!("{number:064x}\n")).collect::<String>());
    let [first, last] =
        [0, 3].map(|at| sandbox.pipe(&format!("tree prove ssz - --at {at}"), &*leaves).json().remove(0));
    let forged = json!({"index": 0, "leaf": last["path"][1], "path": [first["path"][1]]});
    let verify = |size| format!("tree verify ssz - --root {} --size {size}", first["root"].as_str().unwrap());
    sandbox.pipe(&verify(2), forged.to_string()).succeeds();
    sandbox.pipe(&verify(4), forged.to_string()).exits(1, "the path's length is 1");
    Ok(())
}

fn trees_are_measured() -> Outcome {
    let sandbox = Sandbox::new();
    let lines = sandbox.run("bench ssz poseidon-t3 --backend cpu --size 600 --json").succeeds().json();
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| [&line["scheme"], &line["op"]])),
        [["ssz", "root"], ["poseidon-t3", "root"]]
    );
    assert!(lines.iter().all(|line| line["size"] == 600 && line["ceiling_per_second"].as_f64() > Some(0.0)));
    assert!(lines.iter().all(|line| line["check"] == "auto"));
    sandbox.run("bench ssz --backend cpu --size 600 --check sample").exits(0, "%  sample");
    sandbox.run("bench ssz --backend cpu --op sign").exits(2, "ssz");
    Ok(())
}

fn blake3_is_what_b3sum_prints() -> Outcome {
    const OF_ABC: &str = "6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85";
    assert_eq!(root("BLAKE3 -", "abc"), OF_ABC);
    let sandbox = Sandbox::new();
    sandbox.write("file", "abc");
    assert_eq!(
        sandbox.run("tree root blake3 file --json").succeeds().json(),
        [json!({"ok": true, "root": OF_ABC})]
    );
    sandbox.run("tree root blake3 gone").exits(2, "cannot read gone");
    for command in [
        "root blake3 file --format lines",
        "root blake3 file --hashed",
        "root blake3 file file",
        "prove blake3 file --at 0",
    ] {
        sandbox.run(&format!("tree {command}")).exits(2, "has no leaves, options or proofs");
    }
    Ok(())
}
