//! OpenZeppelin's tree, from a spreadsheet's CSV to what its own library reads.

use std::path::Path;

use hashgrove_tests::trial::{Missing, Trial};
use hashgrove_tests::trials;
use serde_json::{Value, json};

use crate::sandbox::{Outcome, Ran, Sandbox, as_windows_saves, with};

pub fn tests() -> Vec<Trial> {
    trials![
        the_library_loads_our_tree_and_verifies_our_proofs,
        a_table_reads_however_it_was_saved,
        a_mistake_is_refused_with_its_line,
        a_proof_is_of_its_row,
    ]
}

const CLAIMS: &str = "openzeppelin --types address,uint256";
/// From OpenZeppelin's library, for the [`claims`].
const ROOT: &str = "bf7a2fa1d3bf64e491645923d3913c3f992fc89fca6460494672d9c58e4db85b";
/// One of EIP-55's examples.
const CHECKSUMMED: &str = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed";

/// Three rows, each as `row` writes its address and amount.
fn claims(row: impl Fn(String, usize) -> String) -> String {
    (1..=3).map(|number| row(format!("0x{}", number.to_string().repeat(40)), 1000 * number)).collect()
}

fn the_library_loads_our_tree_and_verifies_our_proofs() -> Outcome {
    let (sandbox, package) =
        (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/openzeppelin"));
    if !package.join("node_modules").exists() {
        return Err(Missing::Tool("run `npm ci --prefix tests/openzeppelin`".into()));
    }
    // Some rows are equal, and the sizes lie on either side of a subtree's.
    let claim = |number: usize| {
        json!([format!("0x{:040x}", number % 700), format!("{}000000000000000001", number % 700 + 1)])
    };
    let mixed = |number: usize| {
        let text = format!("é,\"{}\"\n.", "x".repeat(number * 9));
        json!([
            CHECKSUMMED,
            format!("-{number}"),
            number.is_multiple_of(2),
            "0x00ff",
            format!("0x{}", "ab".repeat(number)),
            text,
            vec!["7"; number],
            ["1", true]
        ])
    };
    let claims =
        [1, 2, 3, 255, 256, 257, 777].map(|size| ("address,uint256", Vec::from_iter((0..size).map(claim))));
    let others = [
        ("address,int8,bool,bytes2,bytes,string,uint16[],(uint,bool)", Vec::from_iter((1..20).map(mixed))),
        ("address", vec![json!([CHECKSUMMED])]),
    ];
    for (types, rows) in claims.into_iter().chain(others) {
        let cell = |value: &Value| {
            format!("\"{}\"", value.as_str().map_or(value.to_string(), String::from).replace('"', "\"\""))
        };
        let line = |row: &Value| Vec::from_iter(row.as_array().unwrap().iter().map(cell)).join(",") + "\r\n";
        sandbox.write("rows.csv", String::from_iter(rows.iter().map(line)));
        sandbox.write("rows.json", json!(rows).to_string());
        let root = sandbox
            .run(&format!(
                "tree prove openzeppelin rows.csv --types {types} --at all --out proofs --dump dump"
            ))
            .succeeds()
            .out;
        let mut judge = sandbox.command("node", "");
        Ran::of(judge.arg(package.join("judge.mjs")).args(["rows.json", "dump", "proofs"]))
            .exits(0, &format!("{} proofs under 0x{root}", rows.len()));
        for file in ["rows.json", "dump"] {
            sandbox
                .run(&format!("tree root openzeppelin {file} --format json --types {types}"))
                .exits(0, &root);
        }
        sandbox.run(&format!("tree verify openzeppelin proofs --root {root}")).succeeds();
    }
    Ok(())
}

fn a_table_reads_however_it_was_saved() -> Outcome {
    let (sandbox, plain) = (Sandbox::new(), claims(|address, amount| format!("{address},{amount}\n")));
    let texts = [
        plain.trim_end().into(),
        format!("Wallet address,Amount (wei)\n{plain}"),
        format!("\u{feff}address,amount,,\r\n\r\n{},,,\r\n", plain.replace('\n', ",,\r\n")),
        format!("sep=;\nAdresse;Betrag\n{}", plain.replace(',', ";")),
        plain.replace(',', "\t").replace('\n', "\r"),
        plain.replace(',', " "),
        claims(|address, amount| format!("\"{address}\", \"{amount}\"\u{a0}\n")),
        claims(|address, amount| format!("'{address};=\"{amount}\"\n")),
        claims(|address, amount| format!("{},0x{amount:x}\n", &address[2..])),
    ];
    for contents in texts
        .iter()
        .map(|text| text.clone().into_bytes())
        .chain([as_windows_saves(&texts[1]), [b"Empf\xe4nger,Betrag\n", plain.as_bytes()].concat()])
    {
        sandbox.pipe(&format!("tree root {CLAIMS} -"), contents).exits(0, ROOT);
    }
    sandbox.write("rows.csv", &plain);
    let job = json!({"op": "root", "scheme": "openzeppelin", "leaves": {"file": "rows.csv", "types": "address,uint256"}});
    assert_eq!(sandbox.jobs(&[job])[0]["root"], ROOT);
    sandbox
        .run(&format!("tree root {CLAIMS} rows.csv --dump rows.csv"))
        .exits(2, "no output replaces an input");
    Ok(())
}

fn a_mistake_is_refused_with_its_line() -> Outcome {
    let (sandbox, good) = (Sandbox::new(), format!("{CHECKSUMMED},1"));
    let mistyped = CHECKSUMMED.replace("Ed", "ed").replace("Aed", "AEd");
    for (row, cause) in [
        (format!("{mistyped},1"), "wrong checksum"),
        (format!("{},1", &CHECKSUMMED[..41]), "is no address"),
        ("vitalik.eth,1".into(), "is no address"),
        (format!("{CHECKSUMMED},1.23457E+18"), "has been rounded"),
        (format!("{CHECKSUMMED},1E+18"), "has been rounded"),
        (format!("{CHECKSUMMED},1234567890123460000"), "seems rounded"),
        (format!("{CHECKSUMMED},\"1,000\""), "plain digits"),
        (format!("{CHECKSUMMED},1,000"), "3 cells"),
        (format!("{CHECKSUMMED},1.5"), "plain digits"),
        (format!("{CHECKSUMMED},-1"), "is no uint256"),
        (format!("{CHECKSUMMED},{}", "9".repeat(78)), "is no uint256"),
        (format!("{CHECKSUMMED},"), "it is empty"),
    ] {
        for (table, line) in [
            (format!("{row}\n{good}\n"), "line 1:"),
            (format!("to,amount\r\n{good}\r\n\r\n{row}\r\n"), "line 4:"),
        ] {
            assert_eq!(
                sandbox.pipe(&format!("tree root {CLAIMS} -"), table).exits(2, cause).exits(2, line).out,
                ""
            );
        }
    }
    let round = format!("{CHECKSUMMED},1234567890123460000\n");
    sandbox.pipe(&format!("tree root {CLAIMS} - --exact-amounts"), round.clone()).succeeds();
    sandbox
        .pipe(&format!("tree root {CLAIMS} -"), format!("{round}{CHECKSUMMED},1234567890123456789\n"))
        .succeeds();
    sandbox
        .pipe(&format!("tree root {CLAIMS} - --format json"), json!([[CHECKSUMMED, 1u64 << 60]]).to_string())
        .exits(2, "as a string");
    sandbox.pipe("tree root openzeppelin -", CHECKSUMMED).exits(2, "--types");
    sandbox.pipe("tree root openzeppelin - --format hex", CHECKSUMMED).exits(2, "--types");
    sandbox.pipe("tree root openzeppelin - --types string", "name\nalice").exits(2, "--header");
    sandbox.pipe("tree root openzeppelin - --types int8", "127\n-128\n128").exits(2, "line 3");
    sandbox.pipe("tree root openzeppelin - --types adress", "").exits(2, "not a list of Solidity types");
    Ok(())
}

fn a_proof_is_of_its_row() -> Outcome {
    let (sandbox, rows) = (Sandbox::new(), claims(|address, amount| format!("{address},{amount}\n")));
    let proof =
        sandbox.pipe(&format!("tree prove {CLAIMS} - --at 1"), rows.clone()).succeeds().json().remove(0);
    let (row, other_row) = (rows.lines().nth(1).unwrap(), rows.lines().next().unwrap());
    let verify = |proof: &Value, more: &str| {
        sandbox.pipe(&format!("tree verify {CLAIMS} - --root 0x{ROOT} {more}"), proof.to_string())
    };
    verify(&proof, &format!("--size 3 --leaf {row}")).exits(0, "valid");
    verify(&proof, &format!("--leaf {other_row}")).exits(1, "another leaf");
    assert_eq!(sandbox.jobs(std::slice::from_ref(&proof))[0]["valid"], true);
    for (change, cause) in [
        (json!({"value": [proof["value"][0], "9000"]}), "`value` is not its `leaf`"),
        (json!({"proof": []}), "`proof` is not its `path`"),
    ] {
        verify(&with(proof.clone(), change.clone()), "").exits(1, cause);
        sandbox.each_fails_alone(&proof, &[(change, cause)]);
    }
    Ok(())
}
