//! Files of proofs: whatever `tree prove` prints verifies, however it is laid out, and nonsense gets no verdict.

use hashgrove::TreeScheme;
use hashgrove_core::merkle::{Edge, TreeKind};
use hashgrove_tests::trial::{Trial, trial};
use hashgrove_tests::{random_bytes, seeded, trials};
use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox, with};

pub fn tests() -> Vec<Trial> {
    let each = TreeScheme::all()
        .map(|scheme| trial(format!("every_proof_verifies::{scheme}"), move || every_proof_verifies(scheme)));
    let others = trials![
        proofs_are_read_in_any_layout,
        what_is_not_a_proof_gets_no_verdict,
        an_ssz_path_ends_with_the_length,
        only_the_empty_digest_passes_as_an_empty_place,
    ];
    each.chain(others).collect()
}

/// Over every combination of options that the tree takes, at seeded sizes.
fn every_proof_verifies(scheme: TreeScheme) -> Outcome {
    let (sandbox, mut rng, name) = (Sandbox::new(), seeded(17), scheme.to_string());
    let is_padded = <&TreeKind>::from(scheme).edge == Edge::Pad;
    let heights = if is_padded { &[None, Some(5), Some(64)][..] } else { &[None] };
    let mixes = if name == "ssz" { &[false, true][..] } else { &[false] };
    for (hashed, height, mixes) in [false, true].into_iter().flat_map(|hashed| {
        heights.iter().flat_map(move |height| mixes.iter().map(move |mixes| (hashed, *height, *mixes)))
    }) {
        for size in [1, 2 + usize::from(random_bytes(&mut rng, 1)[0] % 29)] {
            let leaf_bytes = match (hashed || !scheme.is_over_field(), scheme.is_insecure()) {
                (true, _) => scheme.digest_len(),
                (false, true) => 16,
                (false, false) => 8 * (1 + size % 9),
            };
            // Without its top bits, every element is below p.
            let leaves =
                Vec::from_iter(random_bytes(&mut rng, size * leaf_bytes).iter().map(|byte| byte >> 2));
            let mut options = name.clone() + if hashed { " --hashed" } else { "" };
            let mut at = Vec::from_iter((0..size as u64).map(|index| index.to_string()));
            if let Some(height) = height {
                options += &format!(" --height {height}");
                at.extend([size as u64, u64::MAX >> (64 - height)].map(|empty| empty.to_string()));
            }
            if mixes {
                options += &format!(" --mix-length {}", 3 * size);
            }
            let prove = format!(
                "tree prove {options} - --format binary --leaf-bytes {leaf_bytes} --at {}",
                at.join(",")
            );
            let proofs = sandbox.pipe(&prove, leaves).succeeds();

            let mut verify = format!(
                "tree verify {options} - --size {size} --root {}",
                proofs.json()[0]["root"].as_str().unwrap()
            );
            if scheme.is_over_field() && !hashed {
                verify += &format!(" --leaf-elements {}", leaf_bytes / scheme.element_len().unwrap());
            }
            assert_eq!(
                sandbox.pipe(&verify, &*proofs.out).succeeds().out.matches(": valid").count(),
                at.len()
            );
            sandbox.pipe("batch -", proofs.out).succeeds();
        }
    }
    Ok(())
}

/// Two proofs of a tree with these `options`, and the command that verifies them.
fn proofs(options: &str) -> (Vec<Value>, String) {
    let leaves = String::from_iter((1..4).map(|number| format!("{number:064x}\n")));
    let proofs = Sandbox::new()
        .pipe(&format!("tree prove {options} - --format hex --at 0,2"), leaves)
        .succeeds()
        .json();
    let verify = format!("tree verify {options} - --size 3 --root {}", proofs[0]["root"].as_str().unwrap());
    (proofs, verify)
}

fn proofs_are_read_in_any_layout() -> Outcome {
    let (proofs, verify) = proofs("bitcoin");
    let [a, b] = [0, 1].map(|at| with(proofs[at].clone(), json!({"note": {"by": "a \"}\\", "of": [1, {}]}})));
    for text in [
        format!("{a:#}\n{b:#}"),
        format!("{a}{b}"),
        format!("{:#}", json!([a, b])),
        format!("[] [{a}]\r\n{b}"),
    ] {
        Sandbox::new().pipe(&verify, text).exits(0, "all 2 proofs are valid");
    }
    Sandbox::new().pipe(&verify, format!("\n\n{a:#}")).exits(0, "line 3, leaf 0: valid");
    Ok(())
}

fn what_is_not_a_proof_gets_no_verdict() -> Outcome {
    let (proofs, verify) = proofs("bitcoin");
    let (good, changed) = (proofs[0].to_string(), |fields| with(proofs[0].clone(), fields).to_string());
    for (text, cause) in [
        ("not JSON".into(), "line 2: not a proof"),
        (good[..good.len() - 9].into(), "line 2: not valid JSON"),
        (format!("[{good},"), "cut short"),
        (format!("[{good} {good}]"), "with commas between them"),
        ("[[[[".repeat(99_999), "not one of objects"),
        (good.replace("\"index\"", "\"index\":1,\"index\""), "`index` is given twice"),
        (changed(json!({"leaf": null})), "`leaf` is missing"),
        (changed(json!({"leaf": "xyz"})), "not hex"),
        (changed(json!({"op": "root"})), "its `op`"),
        (changed(json!({"path": [{"file": "rows"}]})), "names no file"),
    ] {
        let ran = Sandbox::new().pipe(&verify, format!("{good}\n{text}\n")).exits(2, cause);
        assert!(
            ran.out.starts_with("line 1, leaf 0: valid\n") && !ran.out.contains("INVALID"),
            "{}",
            ran.out
        );
    }
    Ok(())
}

fn an_ssz_path_ends_with_the_length() -> Outcome {
    let (proofs, verify) = proofs("ssz --height 32 --mix-length 3");
    let path = proofs[0]["path"].as_array().unwrap();
    assert_eq!(path[32..], [format!("{:0<64}", "03")]);
    let ending =
        |last: &[Value]| with(proofs[0].clone(), json!({"path": ([&path[..32], last].concat())})).to_string();
    Sandbox::new().pipe(&verify, ending(&path[32..]) + &ending(&[])).succeeds();
    Sandbox::new()
        .pipe(&verify, ending(&[format!("{:0<64}", "04").into()]))
        .exits(1, "not that of the list's length");
    Ok(())
}

fn only_the_empty_digest_passes_as_an_empty_place() -> Outcome {
    let (proofs, verify) = proofs("rpo-miden --height 2");
    let verify = verify + " --leaf-elements 4";
    let leaves = String::from_iter((1..4).map(|number| format!("{number:064x}\n")));
    let empty =
        Sandbox::new().pipe("tree prove rpo-miden - --height 2 --format hex --at 3", leaves).json().remove(0);
    Sandbox::new().pipe(&verify, empty.to_string()).exits(0, "no leaf at 3: valid");

    let occupied = with(proofs[1].clone(), json!({"hashed": true, "leaf": empty["leaf"]}));
    Sandbox::new().pipe(&verify, occupied.to_string()).exits(1, "does not lead");
    let as_digest = with(proofs[1].clone(), json!({"hashed": true, "leaf": empty["path"][0]}));
    Sandbox::new().pipe(&verify, as_digest.to_string()).exits(1, "`hashed` disagrees");
    Ok(())
}
