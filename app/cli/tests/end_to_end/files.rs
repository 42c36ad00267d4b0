//! Signing and verifying files, folders and pipes.

use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;

use crate::sandbox::{BINARY, Outcome, Ran, Sandbox, is_known_signature};

pub fn tests() -> Vec<Trial> {
    let mut tests = trials![
        a_file_is_signed_and_verified,
        a_wrong_signature_is_invalid,
        options_bind_the_signature,
        pipes_sign_like_files,
        a_folder_can_be_signed_twice,
        a_folder_of_signatures_mirrors_the_files,
        a_bad_file_does_not_stop_its_neighbours,
        no_output_replaces_a_key_or_its_input,
    ];
    #[cfg(unix)]
    tests.extend(trials![odd_names_and_links_are_handled, a_file_over_4_gib_is_signed_in_100_mb]);
    tests
}

fn a_file_is_signed_and_verified() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.write("empty", "");
    assert_eq!(
        sandbox.run("sign --key key hello empty --deterministic").succeeds().out,
        "hello.sig\nempty.sig\n"
    );
    assert!(is_known_signature(&sandbox.read("hello.sig")));
    assert_eq!(
        sandbox.run("verify --key key.pub hello empty").succeeds().out,
        "hello: valid\nempty: valid\n"
    );

    sandbox.run("sign --key key hello --check twice --threads 1").succeeds();
    assert!(!is_known_signature(&sandbox.read("hello.sig")), "signing is hedged by default");
    sandbox.run("verify --key key hello").succeeds();
    Ok(())
}

fn a_wrong_signature_is_invalid() -> Outcome {
    let sandbox = Sandbox::with_key();
    let good = sandbox.run("sign --key key hello --out -").bytes;
    let mut flipped = good.clone();
    flipped[9000] ^= 1;
    let cases = [
        (flipped, "does not match"),
        (good[..17_087].into(), "17087 bytes"),
        (Vec::new(), "0 bytes"),
        ([&good[..], b"\n"].concat(), "longer"),
    ];
    for (signature, reason) in cases {
        let verdict =
            &sandbox.pipe("verify --key key.pub hello --sig - --json", signature).exits(1, reason).json()[0];
        assert!(verdict["ok"] == true && verdict["valid"] == false);
    }
    sandbox.pipe("verify --key key.pub absent --sig -", "cut").exits(2, "cannot read absent");
    Ok(())
}

fn options_bind_the_signature() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.run("sign --key key hello --context AB --prehash shake-128").succeeds();
    sandbox.run("verify --key key.pub hello --context-hex 4142 --prehash SHAKE-128").succeeds();
    for options in ["", "--context AB", "--prehash SHAKE-128", "--context AB --prehash SHA2-256"] {
        sandbox.run(&format!("verify --key key.pub hello {options}")).exits(1, "INVALID");
    }
    sandbox.run(&format!("sign --key key hello --context {}", "x".repeat(255))).succeeds();
    for command in ["sign", "verify"] {
        sandbox
            .run(&format!("{command} --key key hello --context {}", "x".repeat(256)))
            .exits(2, "the context is 256 bytes");
    }
    sandbox.run("sign --key key hello --prehash md5").exits(2, "SHA2-256");
    Ok(())
}

fn pipes_sign_like_files() -> Outcome {
    let sandbox = Sandbox::with_key();
    assert!(is_known_signature(
        &sandbox.pipe("sign --key key - --deterministic", "hello\n").succeeds().bytes
    ));

    let long = "long ".repeat(200_000);
    sandbox.write("long", &long);
    sandbox.run("sign --key key long --deterministic").succeeds();
    assert_eq!(
        sandbox.pipe("sign --key key - --deterministic", long.clone()).bytes,
        sandbox.read("long.sig")
    );
    #[cfg(unix)]
    assert_eq!(
        sandbox.pipe("sign --key key /dev/stdin --deterministic --out -", long.clone()).bytes,
        sandbox.read("long.sig")
    );
    sandbox.pipe("verify --key key.pub - --sig long.sig", long).succeeds();
    sandbox.run("verify --key key.pub - --sig -").exits(2, "only once");
    Ok(())
}

fn with_folder() -> Sandbox {
    let sandbox = Sandbox::with_key();
    for name in ["dist/a", "dist/deep/a", "dist/deep/b.txt"] {
        sandbox.write(name, name);
    }
    sandbox
}

fn a_folder_can_be_signed_twice() -> Outcome {
    let sandbox = with_folder();
    for _ in 0..2 {
        sandbox.run("sign --key key dist").exits(0, "signed 3 files");
    }
    sandbox.run("sign --key key dist/a dist/a.sig").succeeds();
    sandbox.run("verify --key key.pub dist").exits(0, "all 3 files are valid");

    sandbox.write("dist/deep/a", "altered");
    let verdicts = sandbox.run("verify --key key.pub dist --json").exits(1, "2 valid, 1 INVALID").json();
    assert_eq!(verdicts.iter().map(|verdict| &verdict["valid"]).collect::<Vec<_>>(), [true, false, true]);

    std::fs::remove_file(sandbox.path("dist/a")).unwrap();
    sandbox.run("verify --key key.pub dist").exits(1, "dist/a: INVALID: missing");
    sandbox.run("verify --key key.pub dist --no-manifest").exits(2, "a.sig");
    Ok(())
}

fn a_folder_of_signatures_mirrors_the_files() -> Outcome {
    let sandbox = with_folder();
    for _ in 0..2 {
        sandbox.run("sign --key key dist hello --out-dir dist/sigs").exits(0, "signed 4 files");
    }
    assert!(
        sandbox.path("dist/sigs/deep/b.txt.sig").exists() && sandbox.path("dist/sigs/hello.sig").exists()
    );
    sandbox.run("verify --key key.pub dist hello --sig-dir dist/sigs").exits(0, "all 4 files");

    sandbox
        .run("sign --key key dist/a dist/deep/a --out-dir flat")
        .exits(2, "is already the signature of dist/a");
    sandbox.run("verify --key key.pub dist/a --sig-dir flat").succeeds();
    sandbox.run("sign --key key dist --out one.sig").exits(2, "one signature file serves one file");
    Ok(())
}

fn a_bad_file_does_not_stop_its_neighbours() -> Outcome {
    let sandbox = with_folder();
    let results =
        sandbox.run("sign --key key hello absent dist/a --json").exits(2, "cannot read absent").json();
    assert_eq!(results.iter().map(|result| &result["ok"]).collect::<Vec<_>>(), [true, false, true]);

    sandbox.write("hello", "altered");
    sandbox
        .run("verify --key key.pub hello dist/deep/a dist/a")
        .exits(2, "1 valid, 1 INVALID, 1 not checked");
    std::fs::create_dir(sandbox.path("nothing")).unwrap();
    sandbox.run("verify --key key.pub nothing").exits(2, "holds no files");
    Ok(())
}

fn no_output_replaces_a_key_or_its_input() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.write("hello.sig", sandbox.read("key"));
    sandbox.write("ssh", "-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA\n");
    sandbox.write("jobs", "");
    for (command, kept) in [
        ("sign --key key hello --out key", "key"),
        ("sign --key key hello --out key.pub", "key.pub"),
        ("sign --key key hello --out ssh", "ssh"),
        ("sign --key key hello", "hello.sig"),
        ("sign --key key hello --out ./hello", "hello"),
        ("batch jobs --out key", "key"),
        ("batch jobs --out jobs", "jobs"),
    ] {
        let before = sandbox.read(kept);
        sandbox.run(command).exits(2, "error");
        assert_eq!(sandbox.read(kept), before, "{command}");
    }
    Ok(())
}

#[cfg(unix)]
fn odd_names_and_links_are_handled() -> Outcome {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::with_key();
    sandbox.write("dist/evil: valid\nname", "");
    symlink("../hello", sandbox.path("dist/link")).unwrap();
    symlink(".", sandbox.path("dist/loop")).unwrap();
    sandbox.run("sign --key key dist").exits(2, "signed 2 files");
    assert_eq!(
        sandbox.run("verify --key key.pub dist --no-manifest").out,
        "dist/evil: valid\\nname: valid\ndist/link: valid\n"
    );

    symlink("key", sandbox.path("hello.sig")).unwrap();
    sandbox.run("sign --key key hello").exits(2, "it is a link");
    Ok(())
}

#[cfg(unix)]
fn a_file_over_4_gib_is_signed_in_100_mb() -> Outcome {
    use std::io::{Seek, SeekFrom, Write};
    let sandbox = Sandbox::new();
    // This set reads messages with SHA-512, which is quick also on a CPU without SHA instructions.
    sandbox.run("keygen slh-dsa-sha2-192f --out key").succeeds();
    let mut sparse = std::fs::File::create(sandbox.path("huge")).unwrap();
    let mut end_with =
        |byte| sparse.seek(SeekFrom::Start((4 << 30) + 5)).and_then(|_| sparse.write_all(&[byte])).unwrap();
    let limited = |arguments: &str| {
        let script = format!("ulimit -d 97000 && exec \"$0\" {arguments} --backend cpu --threads 2");
        Ran::of(sandbox.command("sh", "-c").args([&script, BINARY]))
    };
    end_with(1);
    limited("sign --key key huge").succeeds();
    limited("verify --key key.pub huge").succeeds();
    end_with(2);
    limited("verify --key key.pub huge").exits(1, "INVALID");
    Ok(())
}
