//! Signed folders: the manifest, and every way in which a folder can be changed.

use hashgrove_tests::trial::{Trial, trial};
use hashgrove_tests::trials;

use crate::openssl::openssl;
use crate::sandbox::{Outcome, Sandbox};

/// A name, a script in which `$S` is the folder of signatures, and each changed file with its kind of change.
const CHANGES: &[(&str, &str, &[&str])] = &[
    ("edited", "echo >>d/a", &["d/a changed"]),
    ("removed", "rm d/a $S/a.sig", &["d/a missing"]),
    ("removed_alone", "rm d/a", &["d/a missing"]),
    ("emptied", "rm -rf d/a d/sub $S/a.sig $S/sub", &["d/a missing", "d/sub/b missing"]),
    ("renamed", "mv d/a d/c; mv $S/a.sig $S/c.sig", &["d/c renamed"]),
    (
        "swapped",
        "swap() { mv $1 t; mv $2 $1; mv t $2; }; swap d/a d/sub/b; swap $S/a.sig $S/sub/b.sig",
        &["d/a changed", "d/sub/b changed"],
    ),
    ("rolled_back", "cp old d/a; cp old.sig $S/a.sig", &["d/a changed"]),
    ("added_with_a_signature", "cp old d/c; cp old.sig $S/c.sig", &["d/c added"]),
    ("planted_as_a_signature", "echo evil >d/a.sig.sig", &["d/a.sig.sig added"]),
    ("planted_as_a_fifo", "mkfifo d/c", &["d/c added"]),
    ("replaced_by_a_broken_link", "rm d/a; ln -s nowhere d/a", &["d/a changed"]),
];

/// A name, and the folder of signatures.
const LAYOUTS: [(&str, &str); 3] = [("beside", "d"), ("apart", "s"), ("inside", "d/s")];

pub fn tests() -> Vec<Trial> {
    let changes = LAYOUTS.into_iter().flat_map(|(layout, signatures)| {
        CHANGES.iter().map(move |&(name, script, expected)| {
            trial(format!("a_change_is_named::{layout}::{name}"), move || {
                a_change_is_named(signatures, script, expected)
            })
        })
    });
    let others = trials![
        a_folder_is_not_valid_without_a_true_manifest,
        no_file_hides_among_the_signatures,
        sha256sum_and_openssl_check_a_manifest_of_odd_names,
        one_signature_can_cover_a_folder,
        several_folders_are_each_covered,
        a_folder_that_is_not_all_signed_gets_no_manifest,
        a_maze_of_links_is_refused,
    ];
    changes.chain(others).collect()
}

fn with_folder() -> Sandbox {
    let sandbox = Sandbox::with_key();
    ["d/a", "d/sub/b", "old"].iter().for_each(|name| sandbox.write(name, name));
    sandbox
}

fn a_change_is_named(signatures: &str, script: &str, expected: &[&str]) -> Outcome {
    let sandbox = with_folder();
    let [out_dir, sig_dir] = ["--out-dir", "--sig-dir"]
        .map(|flag| if signatures == "d" { String::new() } else { format!("{flag} {signatures}") });
    sandbox.run("sign --key key old").succeeds();
    sandbox.run(&format!("sign --key key d {out_dir}")).succeeds();
    let verify = format!("verify --key key.pub d {sig_dir}");
    sandbox.run(&verify).exits(0, "all 2 files are valid");

    sandbox.shell(&format!("S={signatures}; {script}")).succeeds();
    let verdicts = sandbox.run(&format!("{verify} --json")).exits(1, "").json();
    let invalid = verdicts.iter().filter(|verdict| verdict["valid"] != true);
    let named = invalid.map(|verdict| format!("{} {}", verdict["file"], verdict["change"]).replace('"', ""));
    assert_eq!(Vec::from_iter(named), expected);
    sandbox.run(&verify).exits(1, &expected[0].replace(' ', ": INVALID: "));
    Ok(())
}

fn a_folder_is_not_valid_without_a_true_manifest() -> Outcome {
    for (script, said) in [
        ("rm d/hashgrove.manifest*", "--no-manifest"),
        ("rm d/hashgrove.manifest.sig", "d/hashgrove.manifest.sig, is missing"),
        (
            "rm d/a d/a.sig; grep -v ' a$' d/hashgrove.manifest >m; mv m d/hashgrove.manifest",
            "does not match",
        ),
        ("cp d/a d/hashgrove.manifest; cp d/a.sig d/hashgrove.manifest.sig", "no manifest"),
        ("hashgrove sign -k key d --context v2", "does not match"),
        ("cp d/a.sig d/sub/b.sig", "d/sub/b: INVALID"),
    ] {
        let sandbox = with_folder();
        sandbox.shell(&format!("hashgrove sign -k key d && {script}")).succeeds();
        sandbox.run("verify --key key.pub d").exits(1, said);
    }
    Ok(())
}

fn no_file_hides_among_the_signatures() -> Outcome {
    for (signatures, planted) in
        [("s", "d/a.sig"), ("s", "d/hashgrove.manifest"), ("d/s", "d/s/evil"), ("d/s", "d/s/evil.sig")]
    {
        let sandbox = with_folder();
        let (sign, verify) = (
            format!("sign --key key d --out-dir {signatures}"),
            format!("verify --key key.pub d --sig-dir {signatures}"),
        );
        sandbox.run(&sign).succeeds();
        sandbox.write(planted, "evil");
        sandbox.run(&verify).exits(1, &format!("{planted}: INVALID: added"));
        // Its owner may sign it like any other file.
        sandbox.run(&sign).succeeds();
        sandbox.run(&verify).exits(0, "all 3 files are valid");
        sandbox.write(planted, "worse");
        sandbox.run(&verify).exits(1, &format!("{planted}: INVALID: changed"));
    }
    Ok(())
}

fn sha256sum_and_openssl_check_a_manifest_of_odd_names() -> Outcome {
    use std::os::unix::ffi::OsStrExt;
    for (scheme, checker) in [("slh-dsa-sha2-128f", "sha256sum"), ("slh-dsa-shake-192f", "sha512sum")] {
        let sandbox = with_folder();
        let openssl = openssl(&sandbox)?;
        let names: [&[u8]; 9] = [
            b"new\nline",
            b"back\\slash",
            b"back\\nslash",
            b"cr\r",
            b"\xfe",
            b"\xff",
            b"-",
            b" *space ",
            b"#",
        ];
        let path = |name| sandbox.path("d").join(std::ffi::OsStr::from_bytes(name));
        names.iter().for_each(|name| std::fs::write(path(name), name).unwrap());
        sandbox.run(&format!("keygen {scheme} --out own")).succeeds();
        sandbox.run("sign --key own d --manifest-only").succeeds();

        assert!(sandbox.read("d/hashgrove.manifest").starts_with(b"# hashgrove manifest 1\n"));
        let checked = sandbox.shell(&format!("cd d && {checker} --strict -c hashgrove.manifest")).succeeds();
        assert_eq!(checked.out.matches(": OK\n").count(), 11);
        openssl(
            "pkeyutl -verify -pubin -inkey own.pub -in d/hashgrove.manifest -sigfile d/hashgrove.manifest.sig",
        );
        sandbox.run("verify --key own.pub d").exits(0, "all 11 files are valid");

        std::fs::remove_file(path(b"\xff")).unwrap();
        std::fs::write(path(b"new\nline"), "").unwrap();
        sandbox
            .run("verify --key own.pub d")
            .exits(1, "d/\\xff: INVALID: missing")
            .exits(1, "d/new\\nline: INVALID: changed");
    }
    Ok(())
}

fn one_signature_can_cover_a_folder() -> Outcome {
    let sandbox = with_folder();
    sandbox.write("d/a.sig", "another tool's");
    for _ in 0..2 {
        assert_eq!(
            sandbox.run("sign --key key d --manifest-only").succeeds().out,
            "d/hashgrove.manifest.sig\n"
        );
    }
    assert_eq!(sandbox.names_in("d"), ["a", "a.sig", "hashgrove.manifest", "hashgrove.manifest.sig", "sub"]);
    sandbox.run("verify --key key.pub d").exits(0, "all 3 files are valid");
    sandbox.write("d/a.sig", "forged");
    sandbox.run("verify --key key.pub d").exits(1, "d/a.sig: INVALID: changed");
    sandbox.run("sign --key key hello --manifest-only").exits(2, "is for a folder");
    Ok(())
}

fn several_folders_are_each_covered() -> Outcome {
    let sandbox = with_folder();
    ["e/c", "other/e/f"].iter().for_each(|name| sandbox.write(name, name));
    sandbox.run("sign --key key d e --out-dir s").exits(0, "with 1 manifest");
    sandbox.run("verify --key key.pub e d --sig-dir s").exits(0, "all 3 files");
    sandbox.run("sign --key key e other/e --out-dir t").exits(2, "has the name of another folder");
    sandbox.shell("mv e/c d/c").succeeds();
    sandbox
        .run("verify --key key.pub d e --sig-dir s")
        .exits(1, "d/c: INVALID: renamed: it was signed as e/c");

    sandbox.run("sign --key key d/sub").succeeds();
    sandbox.run("sign --key key d/sub other ./d d").exits(0, "with 2 manifests");
    sandbox.run("verify --key key.pub d other").succeeds();
    sandbox.run("verify --key key.pub d/sub").succeeds();
    Ok(())
}

fn a_folder_that_is_not_all_signed_gets_no_manifest() -> Outcome {
    let sandbox = with_folder();
    sandbox.shell("mkfifo d/pipe; hashgrove sign -k key d").exits(2, "no manifest is written");
    assert_eq!(sandbox.names_in("d"), ["a", "a.sig", "pipe", "sub"]);
    Ok(())
}

fn a_maze_of_links_is_refused() -> Outcome {
    let sandbox = Sandbox::with_key();
    let maze = "for n in $(seq 1 30); do mkdir $n; ln -s ../$((n + 1)) $n/a; ln -s ../$((n + 1)) $n/b; done; mkdir 31";
    sandbox.shell(&format!("{maze}; hashgrove verify -k key.pub 1")).exits(2, "in over 1,000 ways");
    Ok(())
}
