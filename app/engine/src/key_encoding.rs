//! Writing key files (RFC 9909, RFC 9802).

use pem_rfc7468::LineEnding;
use pkcs8::der::Encode;
use pkcs8::der::asn1::{BitStringRef, OctetStringRef};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::{Error, Passphrase};

const SHORT: &str = "a key is far below DER's limits";

/// The object identifier of a key's algorithm. Without one, key files are raw bytes.
type Algorithm<'a> = Option<&'a str>;

fn identifier(oid: &str) -> AlgorithmIdentifierRef<'static> {
    AlgorithmIdentifierRef { oid: ObjectIdentifier::new_unwrap(oid), parameters: None }
}

pub fn private_file(algorithm: Algorithm, raw: Zeroizing<Vec<u8>>) -> Zeroizing<Vec<u8>> {
    let Some(oid) = algorithm else { return raw };
    Zeroizing::new(armour("PRIVATE KEY", private_der(oid, &raw)))
}

pub fn encrypted_file(oid: &str, raw: &[u8], passphrase: &Passphrase) -> Result<Vec<u8>, Error> {
    let encrypted = passphrase.encrypt(&Zeroizing::new(private_der(oid, raw)))?;
    Ok(armour("ENCRYPTED PRIVATE KEY", encrypted))
}

fn private_der(oid: &str, raw: &[u8]) -> Vec<u8> {
    PrivateKeyInfoRef::new(identifier(oid), OctetStringRef::new(raw).expect(SHORT)).to_der().expect(SHORT)
}

pub fn public_file(algorithm: Algorithm, raw: Vec<u8>) -> Vec<u8> {
    public_der(algorithm, &raw).map_or(raw, |der| armour("PUBLIC KEY", der))
}

pub fn fingerprint(algorithm: Algorithm, raw: Vec<u8>) -> [u8; 32] {
    Sha256::digest(public_der(algorithm, &raw).unwrap_or(raw)).into()
}

fn public_der(algorithm: Algorithm, raw: &[u8]) -> Option<Vec<u8>> {
    let subject_public_key = BitStringRef::from_bytes(raw).expect(SHORT);
    Some(
        SubjectPublicKeyInfoRef { algorithm: identifier(algorithm?), subject_public_key }
            .to_der()
            .expect(SHORT),
    )
}

/// Encodes `der` as PEM: in constant time, and into a buffer of the right size, so that no copy is left behind.
fn armour(label: &str, der: Vec<u8>) -> Vec<u8> {
    let der = Zeroizing::new(der);
    let mut text = vec![0; pem_rfc7468::encoded_len(label, LineEnding::LF, &der).expect(SHORT)];
    let length = pem_rfc7468::encode(label, LineEnding::LF, &der, &mut text).expect(SHORT).len();
    text.truncate(length);
    text
}
