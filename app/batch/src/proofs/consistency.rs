//! Consistency proofs as files.

use std::path::Path;

use hashgrove::{Engine, Error, ErrorKind, Tree, TreeScheme};
use hashgrove_io::{input_error, invalid_error};
use serde_json::{Value, json};

use super::REVERSED_ROOT;
use super::stated::{base64, inline};
use crate::fields::Fields;
use crate::json_values::JsonValues;
use crate::lines::{open_text, unreadable};
use crate::values::{digests, named, number};
use crate::whole_number::whole_number;

/// A tree's size and its root.
type Head<'a> = (u64, &'a [u8]);

/// The whole `verify_consistency` job for a `tree` that was asked to prove `old_size`.
pub fn consistency_job(scheme: TreeScheme, tree: &Tree, old_size: u64) -> Value {
    let proof = tree.consistency.as_ref().expect("it was asked for");
    json!({
        "op": "verify_consistency", "scheme": scheme.to_string(),
        "old_size": whole_number(old_size), "old_root": proof.old_root.to_string(),
        "size": whole_number(tree.size), "root": tree.root.to_string(),
        "path": Value::from_iter(proof.path.iter().map(ToString::to_string)),
    })
}

/// Holds the one proof in a `file`, or else on standard input, against the `old` and the `new` tree. It may be ours, a
/// certificate log's or Rekor's.
pub fn verify_consistency(
    engine: &Engine,
    scheme: TreeScheme,
    old: Head,
    new: Head,
    file: Option<&Path>,
) -> Result<(), Error> {
    let mut values = JsonValues::new(open_text(file)?);
    let mut next = || values.read().map_err(|cause| unreadable(file, cause));
    let (Some(proof), None) = (next()?, next()?) else {
        return Err(input_error("the file must hold one consistency proof, which is a JSON object"));
    };
    let fields = Fields::of(&proof.text, "not a proof, which is a JSON object")?;
    fields.check_given_once(&[
        "scheme",
        "old_size",
        "old_root",
        "size",
        "root",
        "path",
        "consistency",
        "hashes",
    ])?;
    let path = match (fields.raw("consistency"), fields.raw("hashes")) {
        (Some(_), _) => fields.optional("consistency", |value| digests(value, base64))?.unwrap_or_default(),
        (_, Some(_)) => fields.required("hashes", |value| digests(value, inline))?,
        _ => fields.required("path", |value| digests(value, inline))?,
    };
    let verdict = engine.verify_consistency(scheme, old, new, &path);
    if verdict.as_ref().is_err_and(|error| error.kind() == ErrorKind::Invalid) {
        let either_way =
            |(size, root): Head| [(size, root.to_vec()), (size, root.iter().rev().copied().collect())];
        let holds =
            |old: &(u64, Vec<u8>), new| engine.verify_consistency(scheme, old.clone(), new, &path).is_ok();
        if either_way(old).iter().any(|old| either_way(new).into_iter().any(|new| holds(old, new))) {
            return Err(invalid_error(REVERSED_ROOT));
        }
    }
    verdict?;
    let differences = [
        ("scheme", fields.optional("scheme", named::<TreeScheme>)?.is_some_and(|said| said != scheme)),
        ("old_size", fields.optional("old_size", number)?.is_some_and(|said| said != old.0)),
        ("old_root", fields.optional("old_root", inline)?.is_some_and(|said| said != old.1)),
        ("size", fields.optional("size", number)?.is_some_and(|said| said != new.0)),
        ("root", fields.optional("root", inline)?.is_some_and(|said| said != new.1)),
    ];
    match differences.iter().find(|difference| difference.1) {
        Some((name, _)) => Err(invalid_error(format!("its `{name}` disagrees with the command line"))),
        None => Ok(()),
    }
}
