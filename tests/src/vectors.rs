//! The public test vectors, from the folder that `HASHGROVE_VECTORS` names.

use std::fs;
use std::path::PathBuf;

use hashgrove::{Prehash, SignatureScheme};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::trial::Missing;

/// A key that a seed must give.
pub struct KeygenCase {
    /// Where it comes from.
    pub name: String,
    /// The raw private key, which starts with the seed and ends with the public key.
    pub private_key: Vec<u8>,
}

/// A signature that a request must give.
pub struct SignCase {
    /// Where it comes from.
    pub name: String,
    /// The raw private key.
    pub private_key: Vec<u8>,
    /// The message.
    pub message: Vec<u8>,
    /// The context, if the case has one.
    pub context: Option<Vec<u8>>,
    /// The pre-hash function.
    pub prehash: Option<Prehash>,
    /// Whether it uses the internal interface.
    pub internal: bool,
    /// `opt_rand`, unless it is deterministic.
    pub randomness: Option<Vec<u8>>,
    /// The SHA-256 of the signature.
    pub signature_sha256: Vec<u8>,
}

/// A verdict, through the internal interface.
pub struct VerifyCase {
    /// Where it comes from.
    pub name: String,
    /// The raw public key.
    pub public_key: Vec<u8>,
    /// The message.
    pub message: Vec<u8>,
    /// The signature.
    pub signature: Vec<u8>,
    /// The verdict.
    pub valid: bool,
}

/// Every case of one scheme.
#[derive(Default)]
pub struct Cases {
    /// Key generation.
    pub keygen: Vec<KeygenCase>,
    /// Signing.
    pub sign: Vec<SignCase>,
    /// Verification.
    pub verify: Vec<VerifyCase>,
}

/// The path of a file among the vectors.
pub fn path(file: &str) -> Result<PathBuf, Missing> {
    let folder =
        std::env::var_os("HASHGROVE_VECTORS").ok_or(Missing::Tool("HASHGROVE_VECTORS is not set".into()))?;
    Ok(PathBuf::from(folder).join(file))
}

fn text(file: &str) -> Result<String, Missing> {
    let path = path(file)?;
    Ok(fs::read_to_string(&path).unwrap_or_else(|cause| panic!("cannot read {}: {cause}", path.display())))
}

/// A JSON file among the vectors.
pub fn json(file: &str) -> Result<Value, Missing> {
    Ok(serde_json::from_str(&text(file)?).expect("vectors are JSON"))
}

/// The bytes of a field in hex.
pub fn bytes(field: &Value) -> Vec<u8> {
    optional_bytes(field).expect("the field is there")
}

/// The items of a field that is a list, and not an empty one.
pub fn list(field: &Value) -> &[Value] {
    field.as_array().filter(|items| !items.is_empty()).expect("the field is a list")
}

/// A list of Goldilocks elements.
pub fn elements(field: &Value) -> Vec<u64> {
    let element = |item: &Value| u64::from_str_radix(item.as_str()?.strip_prefix("0x")?, 16).ok();
    list(field).iter().map(|item| element(item).expect("an element is in 0x")).collect()
}

fn optional_bytes(field: &Value) -> Option<Vec<u8>> {
    field.as_str().map(|text| hex::decode(text).expect("the field is hex"))
}

/// The scheme of a group or a test.
pub fn scheme_of(object: &Value) -> SignatureScheme {
    object["parameterSet"].as_str().expect("it names its set").parse().expect("the set is in the catalogue")
}

/// Every case of `scheme`.
pub fn cases(scheme: SignatureScheme) -> Result<Cases, Missing> {
    if scheme.is_superseded() { sphincs_cases(scheme) } else { acvp_cases(scheme) }
}

fn acvp_cases(scheme: SignatureScheme) -> Result<Cases, Missing> {
    let mut cases = Cases::default();
    for_each_acvp("keyGen", scheme, |name, _, test, answer| {
        let private_key = bytes(&answer["sk"]);
        let parts = [&test["skSeed"], &test["skPrf"], &test["pkSeed"]].map(bytes).concat();
        assert!(private_key.starts_with(&parts) && private_key.ends_with(&bytes(&answer["pk"])));
        cases.keygen.push(KeygenCase { name, private_key });
    })?;
    for folder in ["sigGen-external", "sigGen-internal", "sigGen-digests"] {
        for_each_acvp(folder, scheme, |name, group, test, answer| {
            let internal = group["signatureInterface"] != "external";
            let whole =
                optional_bytes(&answer["signature"]).map(|signature| Sha256::digest(signature).to_vec());
            cases.sign.push(SignCase {
                name,
                private_key: bytes(&test["sk"]),
                message: bytes(&test["message"]),
                context: optional_bytes(&test["context"]).filter(|_| !internal),
                prehash: (group["preHash"] == "preHash")
                    .then(|| test["hashAlg"].as_str().unwrap().parse().unwrap()),
                internal,
                randomness: (group["deterministic"] == false).then(|| bytes(&test["additionalRandomness"])),
                signature_sha256: whole.unwrap_or_else(|| bytes(&answer["signatureSha256"])),
            });
        })?;
    }
    for_each_acvp("sigVer-internal", scheme, |name, _, test, answer| {
        let [public_key, message, signature] =
            ["pk", "message", "signature"].map(|field| bytes(&test[field]));
        cases.verify.push(VerifyCase {
            name,
            public_key,
            message,
            signature,
            valid: answer["testPassed"] == true,
        });
    })?;
    Ok(cases)
}

/// Calls `visit` with each test's name, group, prompt and answer.
fn for_each_acvp(
    folder: &str,
    scheme: SignatureScheme,
    mut visit: impl FnMut(String, &Value, &Value, &Value),
) -> Result<(), Missing> {
    let prompts = json(&format!("slh-dsa/{folder}/prompt.json"))?;
    let answers = json(&format!("slh-dsa/{folder}/expectedResults.json"))?;
    fn matching<'a>(among: &'a Value, id: &str, like: &Value) -> &'a Value {
        list(among).iter().find(|other| other[id] == like[id]).expect("each prompt has an answer")
    }
    for group in list(&prompts["testGroups"]).iter().filter(|group| scheme_of(group) == scheme) {
        let answers = &matching(&answers["testGroups"], "tgId", group)["tests"];
        for test in list(&group["tests"]) {
            visit(
                format!("{folder} {}/{}", group["tgId"], test["tcId"]),
                group,
                test,
                matching(answers, "tcId", test),
            );
        }
    }
    Ok(())
}

fn sphincs_cases(scheme: SignatureScheme) -> Result<Cases, Missing> {
    let mut cases = Cases::default();
    let mut add = |name: String, private_key: Vec<u8>, message, randomness, signature_sha256| {
        cases.keygen.push(KeygenCase { name: name.clone(), private_key: private_key.clone() });
        let (context, prehash, internal, randomness) = (None, None, false, Some(randomness));
        cases.sign.push(SignCase {
            name,
            private_key,
            message,
            context,
            prehash,
            internal,
            randomness,
            signature_sha256,
        });
    };

    let name = format!("sphincs-r3/{scheme}.rsp");
    let (response, published) =
        (text(&name)?, &json("sphincs-r3/pqclean-hashes.json")?["sets"][scheme.to_string()]);
    assert_eq!(Sha256::digest(&response)[..], bytes(&published["nistkat-sha256"]));
    let field = |name: &str| {
        hex::decode(response.lines().find_map(|l| l.strip_prefix(&format!("{name} = "))).unwrap()).unwrap()
    };
    let (message, signature) = (field("msg"), field("sm")[..scheme.signature_len()].to_vec());
    add(
        name.clone(),
        field("sk"),
        message.clone(),
        bytes(&published["rspOptRand"]),
        Sha256::digest(&signature).to_vec(),
    );

    let transcript = json("sphincs-r3/sign.json")?;
    for (index, test) in
        list(&transcript["tests"]).iter().enumerate().filter(|(_, test)| scheme_of(test) == scheme)
    {
        let [key, message, randomness, digest] =
            ["sk", "message", "optRand", "signatureSha256"].map(|f| bytes(&test[f]));
        add(format!("sphincs-r3/sign.json {index}"), key, message, randomness, digest);
    }
    cases.verify.push(VerifyCase { name, public_key: field("pk"), message, signature, valid: true });
    Ok(cases)
}

/// PyCryptodome's key and signature for a draft `scheme`, from the file that `HASHGROVE_DRAFT_VECTORS` names.
pub fn draft_case(scheme: SignatureScheme) -> Result<Value, Missing> {
    let path = std::env::var_os("HASHGROVE_DRAFT_VECTORS")
        .ok_or_else(|| Missing::Tool("HASHGROVE_DRAFT_VECTORS is not set".into()))?;
    let cases: Vec<Value> = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let name = scheme.to_string().replace("-ipd", "").to_uppercase();
    Ok(cases.into_iter().find(|case| case["parameterSet"] == name).expect("it has every set"))
}
