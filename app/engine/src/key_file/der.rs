//! Keys in DER: PKCS#8, SubjectPublicKeyInfo and X.509, as RFC 9909 and RFC 9802 define them for these schemes.

use hashgrove_io::input_error;
use hashgrove_io::key_format::DerKey;
use pkcs8::der::Decode;
use pkcs8::der::asn1::{BitStringRef, OctetStringRef};
use pkcs8::der::referenced::OwnedToRef;
use pkcs8::{AlgorithmIdentifierRef, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use x509_cert::certificate::{CertificateInner, Raw};

use super::any::{Key, PublicKey};
use super::foreign::FOREIGN_STATE;
use crate::{
    Error, Passphrase, SignatureScheme, SigningKey, StatefulFamily, StatefulVerifyingKey, VerifyingKey,
};

/// The identifiers of the drafts before RFC 9802, which Botan and BouncyCastle still write.
const OLDER_IDENTIFIERS: [(&str, StatefulFamily); 2] =
    [("0.4.0.127.0.15.1.1.13.0", StatefulFamily::Xmss), ("0.4.0.127.0.15.1.1.14.0", StatefulFamily::XmssMt)];
/// Botan's own for HSS, and BouncyCastle's for XMSS and XMSS^MT.
const FOREIGN_STATE_IDENTIFIERS: [&str; 3] =
    ["1.3.6.1.4.1.25258.1.13", "1.3.6.1.4.1.22554.2.2", "1.3.6.1.4.1.22554.2.3"];

/// What opens an encrypted key.
#[derive(Clone, Copy)]
pub struct Unlock<'a> {
    pub passphrase: Option<&'a Passphrase>,
    /// What the key is called when its passphrase is asked for.
    pub name: &'a str,
}

enum Algorithm {
    Pure(SignatureScheme),
    /// HashSLH-DSA, with the one pre-hash function that goes with the scheme.
    Prehashed(SignatureScheme),
    Stateful(StatefulFamily),
}

/// `None` if `der` has the structure of no kind of key, nor of a certificate.
pub fn decode(der: &[u8], unlock: Unlock) -> Option<Result<Key, Error>> {
    Some(match DerKey::parse(der) {
        Some(DerKey::Private(info)) => private_key(&info),
        Some(DerKey::Public(info)) => public_key(&info).map(Key::Public),
        Some(DerKey::Encrypted) => decrypted_key(der, unlock),
        None => return certified_key(der),
    })
}

/// The key of the certificate that `der` starts with. OpenSSL puts its trust settings after that.
pub fn certified_key(der: &[u8]) -> Option<Result<Key, Error>> {
    let (certificate, _) = CertificateInner::<Raw>::from_der_partial(der).ok()?;
    Some(
        public_key(&certificate.tbs_certificate().subject_public_key_info().owned_to_ref())
            .map(Key::Certified),
    )
}

fn decrypted_key(der: &[u8], Unlock { passphrase, name }: Unlock) -> Result<Key, Error> {
    let lacking = || input_error("the key is encrypted, and needs its passphrase, as from --passphrase-file");
    let plain = passphrase.ok_or_else(lacking)?.decrypt(der, name)?;
    private_key(&PrivateKeyInfoRef::from_der(&plain).map_err(input_error)?)
}

fn private_key(info: &PrivateKeyInfoRef) -> Result<Key, Error> {
    if FOREIGN_STATE_IDENTIFIERS.contains(&&*info.algorithm.oid.to_string()) {
        return Err(input_error(FOREIGN_STATE));
    }
    let bytes = info.private_key.as_bytes();
    let key = match algorithm(&info.algorithm)? {
        Algorithm::Pure(scheme) => SigningKey::from_bytes(scheme, bytes)?,
        Algorithm::Prehashed(scheme) => SigningKey::from_bytes(scheme, bytes)?.for_prehash_only(),
        Algorithm::Stateful(_) => return Err(input_error(FOREIGN_STATE)),
    };
    match info.public_key.map(whole_bytes).transpose()? {
        Some(public) if public != key.verifying_key().to_bytes() => {
            Err(input_error("the key is corrupt: the public key beside it is not its own"))
        }
        _ => Ok(Key::Private(key)),
    }
}

fn public_key(info: &SubjectPublicKeyInfoRef) -> Result<PublicKey, Error> {
    let (algorithm, bytes) = (algorithm(&info.algorithm)?, whole_bytes(info.subject_public_key)?);
    Ok(match algorithm {
        Algorithm::Pure(scheme) => PublicKey::Stateless(VerifyingKey::from_bytes(scheme, bytes)?),
        Algorithm::Prehashed(scheme) => {
            PublicKey::Stateless(VerifyingKey::from_bytes(scheme, bytes)?.for_prehash_only())
        }
        Algorithm::Stateful(family) => {
            // The drafts wrapped the key in an OCTET STRING. A bare key starts with a zero, and so is never one.
            let bare = <&OctetStringRef>::from_der(bytes).map_or(bytes, OctetStringRef::as_bytes);
            PublicKey::Stateful(StatefulVerifyingKey::from_bytes(family, bare)?)
        }
    })
}

fn whole_bytes(bits: BitStringRef<'_>) -> Result<&[u8], Error> {
    bits.as_bytes().ok_or_else(|| input_error("the key is corrupt: its BIT STRING has unused bits"))
}

fn algorithm(given: &AlgorithmIdentifierRef) -> Result<Algorithm, Error> {
    let oid = given.oid.to_string();
    let pure = SignatureScheme::all().find(|scheme| scheme.0.oid == Some(&oid));
    let prehashed =
        SignatureScheme::all().find(|scheme| scheme.0.hash_identifier().is_some_and(|own| own.0 == oid));
    let stateful = StatefulFamily::all().find(|family| family.in_core().oid() == Some(&oid));
    let older = OLDER_IDENTIFIERS.iter().find(|older| older.0 == oid).map(|older| older.1);
    let found = (pure.map(Algorithm::Pure))
        .or(prehashed.map(Algorithm::Prehashed))
        .or(stateful.or(older).map(Algorithm::Stateful));
    match found {
        None if oid.starts_with("1.3.9999.6.") || oid.starts_with("1.3.6.1.4.1.22554.2.5.") => {
            Err(input_error(format!(
                "the key's algorithm, {oid}, is a SPHINCS+ from before FIPS 205; of those hashgrove has only v3.0, as raw keys"
            )))
        }
        None => Err(input_error(format!("the key's algorithm, {oid}, is not SLH-DSA, HSS, XMSS or XMSS^MT"))),
        Some(_) if given.parameters.is_some() => Err(input_error(
            "the key's algorithm has parameters, which RFC 9909 and RFC 9802 forbid, even as NULL",
        )),
        Some(found) => Ok(found),
    }
}
