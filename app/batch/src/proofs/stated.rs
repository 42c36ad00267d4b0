//! What an inclusion proof states, in our layout or in another program's.

use hashgrove::{Error, TreeScheme};
use hashgrove_core::merkle::TreeKind;
use hashgrove_io::{decode_base64, input_error};
use serde_json::value::RawValue;

use crate::field_bytes::Bytes;
use crate::fields::{Fields, in_field};
use crate::table::Types;
use crate::trees::VERIFY_PROOF_FIELDS;
use crate::values::{bytes, digests, flag, for_each_item, name, named, number, typed};

/// A proof of a table's row repeats its leaf and path as a contract takes them.
pub const ROW_FIELDS: &[&str] = &["types", "value", "proof"];
const FOREIGN_FIELDS: &[&str] =
    &["merkle", "pos", "audit_path", "leaf_index", "leaf_input", "verificationMaterial"];

/// Whatever is not `None` must agree with what the verifier knows.
#[derive(Default)]
pub struct Stated {
    pub index: u64,
    pub leaf: Option<Vec<u8>>,
    /// Whether `leaf` is a log's entry, even for a verifier who has leaf digests.
    pub is_entry: bool,
    pub path: Vec<Vec<u8>>,
    pub scheme: Option<TreeScheme>,
    pub root: Option<Vec<u8>>,
    pub size: Option<u64>,
    pub hashed: Option<bool>,
    pub height: Option<u64>,
    pub mix_length: Option<u64>,
    pub types: Option<Types>,
    /// Why its own fields contradict each other, if they do.
    pub contradiction: Option<&'static str>,
}

impl Stated {
    /// Reads the object in `text`. Of a bundle with entries in several logs, it takes that under `root`.
    pub fn read(text: &[u8], kind: &TreeKind, root: &[u8]) -> Result<Self, Error> {
        let fields = Fields::of(text, "not a proof, which is a JSON object")?;
        fields.check_given_once(&[VERIFY_PROOF_FIELDS, ROW_FIELDS, FOREIGN_FIELDS, &["op"]].concat())?;
        let has = |name| fields.raw(name).is_some() && fields.raw("path").is_none();
        if has("merkle") {
            // Electrum's `blockchain.transaction.get_merkle`.
            let path = fields.required("merkle", |value| digests(value, inline))?;
            Ok(Self { index: fields.required("pos", number)?, path, ..Self::default() })
        } else if has("audit_path") {
            // RFC 6962's `get-proof-by-hash`.
            let (index, leaf) =
                (fields.required("leaf_index", number)?, fields.optional("leaf_input", base64)?);
            let path = fields.optional("audit_path", |value| digests(value, base64))?.unwrap_or_default();
            Ok(Self { index, leaf, is_entry: true, path, ..Self::default() })
        } else if has("verificationMaterial") {
            fields.required("verificationMaterial", |material| Self::of_sigstore(material, root))
        } else if has("result") {
            // JSON-RPC's wrapper, once.
            let inner = fields.raw("result").map_or("", RawValue::get).as_bytes();
            match Fields::of(inner, "its `result` is no proof")?.raw("result") {
                None => Self::read(inner, kind, root),
                Some(_) => Err(input_error("its `result` is no proof")),
            }
        } else {
            Self::of_job(&fields, kind.suite.has_abi_leaves())
        }
    }

    fn of_job(fields: &Fields, is_about_rows: bool) -> Result<Self, Error> {
        if let Some(op) = fields.optional("op", name)?.filter(|op| op != "verify_proof") {
            return Err(input_error(format!("its `op` is {op:?}, and a proof's is \"verify_proof\"")));
        }
        let (index, leaf) = (fields.required("index", number)?, fields.optional("leaf", inline)?);
        let path = fields.required("path", |value| digests(value, inline))?;
        let scheme = fields.optional("scheme", named)?;
        let is_of_row = is_about_rows && ROW_FIELDS.iter().any(|name| fields.raw(name).is_some());
        Ok(Self {
            index,
            scheme,
            root: fields.optional("root", inline)?,
            size: fields.optional("size", number)?,
            hashed: fields.optional("hashed", flag)?,
            height: fields.optional("height", number)?,
            mix_length: fields.optional("mix_length", number)?,
            types: is_of_row.then(|| fields.optional("types", types)).transpose()?.flatten(),
            contradiction: is_of_row
                .then(|| check_row_fields(fields, leaf.as_deref(), &path))
                .transpose()?
                .flatten(),
            is_entry: false,
            leaf,
            path,
        })
    }

    /// Protobuf's JSON leaves out an index of 0, and an empty list.
    fn of_sigstore(material: &RawValue, root: &[u8]) -> Result<Self, Error> {
        let mut chosen: Option<Self> = None;
        let mut take = |entry: &RawValue| {
            let entry = object(entry)?;
            let Some(proof) = entry.raw("inclusionProof").map(object).transpose()? else { return Ok(()) };
            let stated = Self {
                index: proof.optional("logIndex", number)?.unwrap_or(0),
                leaf: entry.optional("canonicalizedBody", base64)?,
                is_entry: true,
                path: proof.optional("hashes", |value| digests(value, base64))?.unwrap_or_default(),
                root: proof.optional("rootHash", base64)?,
                size: proof.optional("treeSize", number)?,
                ..Self::default()
            };
            if chosen.is_none() || stated.root.as_deref() == Some(root) {
                chosen = Some(stated);
            }
            Ok(())
        };
        object(material)?.required("tlogEntries", |entries| for_each_item(entries, &mut take))?;
        chosen.ok_or_else(|| input_error("no entry has an `inclusionProof`"))
    }
}

/// Why a row's values and proof are not this `leaf` and `path`, if they are given and are not.
pub fn check_row_fields(
    fields: &Fields,
    leaf: Option<&[u8]>,
    path: &[impl AsRef<[u8]>],
) -> Result<Option<&'static str>, Error> {
    let encode = |value| fields.required("types", types)?.encode_array(value).map_err(in_field("value"));
    let encoded = fields.raw("value").map(encode).transpose()?;
    let proof = fields.optional("proof", |value| digests(value, inline))?;
    Ok(if encoded.is_some_and(|encoded| Some(&*encoded) != leaf) {
        Some("its `value` is not its `leaf`")
    } else {
        let is_path =
            |proof: Vec<Vec<u8>>| proof.iter().map(Vec::as_slice).eq(path.iter().map(AsRef::as_ref));
        proof.is_some_and(|proof| !is_path(proof)).then_some("its `proof` is not its `path`")
    })
}

fn object(value: &RawValue) -> Result<Fields<'_>, Error> {
    Fields::of(value.get().as_bytes(), "expected an object")
}

fn types(value: &RawValue) -> Result<Types, Error> {
    value.get().trim_matches('"').parse()
}

pub(super) fn base64(value: &RawValue) -> Result<Vec<u8>, Error> {
    decode_base64(&typed::<String>(value, "a string")?).ok_or_else(|| input_error("not Base64"))
}

/// A proof's author does not get to have files opened.
pub(super) fn inline(value: &RawValue) -> Result<Vec<u8>, Error> {
    match bytes(value)? {
        Bytes::Given(bytes) => Ok(bytes.into_public()),
        Bytes::File(_) => Err(input_error("a proof holds its own bytes, and names no file")),
    }
}
