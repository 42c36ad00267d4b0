//! Files of jobs.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use hashgrove_tests::trial::Trial;
use hashgrove_tests::{trials, vectors};
use serde_json::{Value, json};

use crate::sandbox::{BINARY, Outcome, Sandbox, is_known_signature, lines, seed, with};

pub fn tests() -> Vec<Trial> {
    trials![
        jobs_run_as_if_one_by_one,
        raw_keys_and_every_option_work,
        a_signature_is_read_however_it_is_spelt,
        a_bad_job_fails_alone_and_says_why,
        job_files_open_however_they_were_saved,
        a_program_can_converse_through_pipes,
    ]
}

fn jobs_run_as_if_one_by_one() -> Outcome {
    let sandbox = Sandbox::new();
    let sign = json!({"op": "sign", "key": "k", "message": {"text": "hello\n"}, "deterministic": true});
    let keygen = json!({"op": "keygen", "scheme": "slh-dsa-sha2-128f", "seed": seed(), "out": "k"});
    let early = json!({
        "op": "sign", "scheme": "slh-dsa-sha2-128f", "private_key": "00".repeat(64), "message": {"file": "k.pub"},
    });
    sandbox.write("jobs", lines(&[sign.clone(), early, keygen.clone(), sign, keygen]));
    sandbox.run("batch jobs --out results").exits(2, "");

    let results: Vec<Value> =
        sandbox.text("results").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        results.iter().map(|result| &result["ok"]).collect::<Vec<_>>(),
        [false, false, true, true, false]
    );
    assert!(results[1]["error"]["message"].as_str().unwrap().contains("cannot read k.pub"));
    assert!(results[2].get("private_key").is_none());
    assert!(is_known_signature(&vectors::bytes(&results[3]["signature"])));
    Ok(())
}

fn raw_keys_and_every_option_work() -> Outcome {
    let (sandbox, scheme) = (Sandbox::new(), "slh-dsa-sha2-128f");
    let keygens = [
        json!({"op": "keygen", "scheme": scheme}),
        json!({"op": "keygen", "scheme": scheme, "seed": seed()}),
    ];
    let key = &sandbox.pipe("batch -", lines(&keygens)).succeeds().json()[1];

    let sign =
        json!({"op": "sign", "scheme": scheme, "private_key": key["private_key"], "message": "68656C6C6F0A"});
    let options = json!({"context": {"text": "c"}, "prehash": "sha3-256"});
    let internal = json!({"message": "000068656c6c6f0a", "internal": true, "randomness": seed()[64..]});
    let signed = sandbox
        .pipe("batch -", lines(&[with(sign.clone(), options.clone()), with(sign, internal)]))
        .succeeds()
        .json();
    assert!(is_known_signature(&vectors::bytes(&signed[1]["signature"])));

    let verify = json!({
        "op": "verify", "scheme": scheme, "public_key": key["public_key"],
        "message": {"text": "hello\n"}, "signature": signed[0]["signature"],
    });
    let jobs = [with(verify.clone(), options), verify.clone(), with(verify, json!({"signature": "00"}))];
    let verdicts = sandbox.pipe("batch -", lines(&jobs)).exits(1, "").json();
    assert_eq!(verdicts[0], json!({"ok": true, "valid": true}));
    assert!(
        verdicts[1..].iter().all(|verdict| verdict["ok"] == true
            && verdict["valid"] == false
            && verdict["reason"].is_string())
    );
    Ok(())
}

fn a_signature_is_read_however_it_is_spelt() -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.run("keygen slh-dsa-sha2-128f --out k").succeeds();
    let signed = sandbox.pipe("batch -", r#"{"op":"sign","key":"k","message":"00"}"#).succeeds().json();
    let hex = signed[0]["signature"].as_str().unwrap();
    sandbox.write("sig", hex);
    let escaped = format!(r"\u{:04x}{}", hex.as_bytes()[0], &hex[1..]);
    for (value, answer) in [
        (format!(r#""{hex}""#), r#""valid":true"#),
        (format!(r#""0x{}""#, hex.to_uppercase()), r#""valid":true"#),
        (format!(r#"" {hex}\n""#), r#""valid":true"#),
        (format!(r#""{escaped}""#), r#""valid":true"#),
        (r#"{"file":"sig"}"#.into(), r#""valid":true"#),
        (format!(r#""{hex}","signature":"{hex}""#), "given twice"),
        (format!("\"{hex}\t\""), "not valid JSON"),
        (format!(r#""{hex}"}}"#), "not valid JSON"),
        (format!(r#""x{hex}x""#), "see digit 1"),
        ("null".into(), "`signature` is missing"),
    ] {
        let job = format!(r#"{{"op":"verify","key":"k.pub","message":"00","signature":{value}}}"#);
        let result = sandbox.pipe("batch -", job).json()[0].to_string();
        assert!(result.contains(answer), "{answer}: {result}");
    }
    Ok(())
}

fn a_bad_job_fails_alone_and_says_why() -> Outcome {
    let sandbox = Sandbox::with_key();
    let sign = |more: &str| format!(r#"{{"op":"sign","key":"key","message":""{more}}}"#);
    let cases = [
        (sign(r#","contxt":"00""#), r#"unknown field "contxt""#),
        (sign(r#","signature":"00""#), r#"unknown field "signature""#),
        (sign(r#","message":"00""#), "`message` is given twice"),
        (sign(&format!(r#","context":"{}""#, "00".repeat(256))), "the context is 256 bytes"),
        (sign(r#","context":"hello!""#), "`context`: not hex"),
        (sign(r#","context":{"txt":"a"}"#), "`context`: expected a hex string"),
        (sign(r#","context":"","internal":true"#), "the internal interface takes no context"),
        (sign(r#","deterministic":"yes""#), "`deterministic`: expected true or false"),
        (sign(r#","deterministic":true,"randomness":"00""#), "exclude each other"),
        (sign(r#","randomness":"00""#), "the randomness is 1 bytes"),
        (sign(r#","scheme":"slh-dsa-sha2-128s""#), "the key is for slh-dsa-sha2-128f"),
        (sign(r#","private_key":"00""#), "either `key`"),
        (
            sign(&format!(r#","context":{}{}"#, "[".repeat(100_000), "]".repeat(100_000))),
            "`context`: expected",
        ),
        (r#"{"op":"sign","key":"key.pub","message":""}"#.into(), "this is a public key"),
        (r#"{"op":"sign","key":"key"}"#.into(), "`message` is missing"),
        (
            sign(&format!(r#","id":{}{}"#, "[".repeat(101), "]".repeat(101))),
            "`id` is nested more than 100 deep",
        ),
        (sign(r#","context":"0x0x00""#), "`context`: not hex"),
        (r#"{"op":"plant"}"#.into(), "unknown op"),
        (r#"{"op":"sign","#.into(), "not valid JSON"),
        ("[1]".into(), "one JSON object"),
        ("x".repeat((64 << 20) + 9), "over 64 MiB"),
    ];
    let deepest = sign(&format!(r#","id":{}"[\"["{}"#, "[".repeat(100), "]".repeat(100)));
    let jobs: String = cases.iter().map(|(job, _)| format!("{job}\n")).chain([deepest]).collect();
    let results = sandbox.pipe("batch -", jobs).exits(2, "").json();
    for (index, (_, cause)) in cases.iter().enumerate() {
        let (error, line) = (&results[index]["error"], format!("line {}: ", index + 1));
        let message = error["message"].as_str().unwrap_or_default();
        assert!(
            error["kind"] == "input" && message.starts_with(&line) && message.contains(cause),
            "{cause}: {error}"
        );
    }
    assert_eq!(results[cases.len()]["ok"], true);
    Ok(())
}

fn job_files_open_however_they_were_saved() -> Outcome {
    let sandbox = Sandbox::new();
    let job = |id| format!(r#"{{"id":{id},"op":"keygen","scheme":"slh-dsa-sha2-128f","seed":"{}"}}"#, seed());
    let clean = format!("{}\n{}\n", job("123456789012345678901234567890"), job(r#"{"é":[null]}"#));
    let expected = sandbox
        .pipe("batch -", clean.clone())
        .exits(0, r#"{"id":123456789012345678901234567890,"ok":true"#)
        .out;
    let windows = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n \r\n"));
    assert_eq!(sandbox.pipe("batch -", windows.clone()).out, expected);
    assert_eq!(
        sandbox.pipe("batch -", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).out,
        expected
    );
    Ok(())
}

fn a_program_can_converse_through_pipes() -> Outcome {
    let piped = || Stdio::piped();
    let mut child = Command::new(BINARY)
        .args(["batch", "-", "--backend", "cpu"])
        .stdin(piped())
        .stdout(piped())
        .spawn()
        .unwrap();
    let (mut jobs, mut results) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for id in 0..3 {
        writeln!(jobs, "{}", json!({"id": id, "op": "keygen", "scheme": "slh-dsa-sha2-128f"})).unwrap();
        assert!(results.next().unwrap().unwrap().starts_with(&format!(r#"{{"id":{id},"ok":true"#)));
    }
    drop(jobs);
    assert!(child.wait().unwrap().success());
    Ok(())
}
