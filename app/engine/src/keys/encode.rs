//! Writing key files (RFC 9909, RFC 9802).

use pem::{EncodeConfig, LineEnding, Pem};
use pkcs8::der::Encode;
use pkcs8::der::asn1::{BitStringRef, OctetStringRef};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use sha2::{Digest, Sha256};
use zeroize::{Zeroize, Zeroizing};

use crate::{SignatureScheme, SigningKey, StatefulFamily};

const SHORT: &str = "a key is far below DER's limits";

/// Without one, key files are raw bytes.
type Algorithm = Option<AlgorithmIdentifierRef<'static>>;

pub fn algorithm(scheme: SignatureScheme) -> Algorithm {
    scheme.0.oid.map(identified)
}

pub fn stateful_algorithm(family: StatefulFamily) -> Algorithm {
    family.in_core().oid().map(identified)
}

fn identified(oid: &str) -> AlgorithmIdentifierRef<'static> {
    AlgorithmIdentifierRef { oid: ObjectIdentifier::new_unwrap(oid), parameters: None }
}

pub fn private_file(key: &SigningKey) -> Zeroizing<Vec<u8>> {
    let raw = key.to_bytes();
    let Some(algorithm) = algorithm(key.scheme()) else { return raw };
    let info = PrivateKeyInfoRef::new(algorithm, OctetStringRef::new(&raw).expect(SHORT));
    Zeroizing::new(armour("PRIVATE KEY", info.to_der().expect(SHORT)))
}

pub fn public_file(algorithm: Algorithm, raw: Vec<u8>) -> Vec<u8> {
    public_der(algorithm, &raw).map_or(raw, |der| armour("PUBLIC KEY", der))
}

pub fn fingerprint(algorithm: Algorithm, raw: Vec<u8>) -> [u8; 32] {
    Sha256::digest(public_der(algorithm, &raw).unwrap_or(raw)).into()
}

fn public_der(algorithm: Algorithm, raw: &[u8]) -> Option<Vec<u8>> {
    let subject_public_key = BitStringRef::from_bytes(raw).expect(SHORT);
    Some(SubjectPublicKeyInfoRef { algorithm: algorithm?, subject_public_key }.to_der().expect(SHORT))
}

fn armour(label: &str, der: Vec<u8>) -> Vec<u8> {
    let block = Pem::new(label, der);
    let text = pem::encode_config(&block, EncodeConfig::new().set_line_ending(LineEnding::LF));
    block.into_contents().zeroize();
    text.into_bytes()
}
