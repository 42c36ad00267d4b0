//! Writing key files (RFC 9909).

use pem::{EncodeConfig, LineEnding, Pem};
use pkcs8::der::Encode;
use pkcs8::der::asn1::{BitStringRef, OctetStringRef};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use zeroize::{Zeroize, Zeroizing};

use crate::{SignatureScheme, SigningKey, VerifyingKey};

const SHORT: &str = "a key is far below DER's limits";

pub fn algorithm(scheme: SignatureScheme) -> Option<AlgorithmIdentifierRef<'static>> {
    Some(AlgorithmIdentifierRef { oid: ObjectIdentifier::new_unwrap(scheme.0.oid?), parameters: None })
}

pub fn private_file(key: &SigningKey) -> Zeroizing<Vec<u8>> {
    let raw = key.to_bytes();
    let Some(algorithm) = algorithm(key.scheme()) else { return raw };
    let info = PrivateKeyInfoRef::new(algorithm, OctetStringRef::new(&raw).expect(SHORT));
    Zeroizing::new(armour("PRIVATE KEY", info.to_der().expect(SHORT)))
}

pub fn public_file(key: &VerifyingKey) -> Vec<u8> {
    public_der(key).map_or_else(|| key.to_bytes(), |der| armour("PUBLIC KEY", der))
}

pub fn public_der(key: &VerifyingKey) -> Option<Vec<u8>> {
    let raw = key.to_bytes();
    let subject_public_key = BitStringRef::from_bytes(&raw).expect(SHORT);
    Some(
        SubjectPublicKeyInfoRef { algorithm: algorithm(key.scheme())?, subject_public_key }
            .to_der()
            .expect(SHORT),
    )
}

fn armour(label: &str, der: Vec<u8>) -> Vec<u8> {
    let block = Pem::new(label, der);
    let text = pem::encode_config(&block, EncodeConfig::new().set_line_ending(LineEnding::LF));
    block.into_contents().zeroize();
    text.into_bytes()
}
