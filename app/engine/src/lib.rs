//! Hash-based signatures, Merkle trees and GGM trees in batches, on a GPU where there is one.
//!
//! hashgrove makes, signs with and verifies the twelve SLH-DSA parameter sets of FIPS 205, six of
//! SPHINCS+ v3.0, and the six of the draft SP 800-230. An [`Engine`] takes a batch, runs it on CUDA, wgpu or every core, checks what comes back, and
//! returns a result for each request, in order. Every backend gives the same bytes.
//!
//! ```
//! use hashgrove::{Engine, SignRequest, VerifyRequest};
//!
//! let engine = Engine::new()?;
//! let key = engine.generate_key("slh-dsa-sha2-128f".parse()?)?;
//!
//! let messages = ["first", "second", "third"];
//! let requests = messages.map(|message| SignRequest::new(&key, message));
//! let signatures = engine.sign(&requests).into_iter().collect::<Result<Vec<_>, _>>()?;
//!
//! let public = key.verifying_key();
//! let verdicts = engine.verify(&[
//!     VerifyRequest::new(&public, "first", &signatures[0]),
//!     VerifyRequest::new(&public, "forged", &signatures[1]),
//! ]);
//! assert!(verdicts[0].is_ok());
//! assert!(verdicts[1].is_err());
//! # Ok::<(), hashgrove::Error>(())
//! ```
//!
//! # One signature at a time
//!
//! The keys implement the traits of RustCrypto's [`signature`] crate. These run on the CPU, in pure mode with
//! an empty context.
//!
//! ```
//! use hashgrove::signature::{Signer, Verifier};
//! use hashgrove::{Engine, Signature};
//!
//! let key = Engine::new()?.generate_key("slh-dsa-shake-128f".parse()?)?;
//! let signature: Signature = key.try_sign(b"hello")?;
//! key.verifying_key().verify(b"hello", &signature)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Stateful keys
//!
//! A key of LMS, HSS, XMSS or XMSS^MT lives in a file, with the state that keeps it from using an index twice. See
//! [`StatefulKey`].
//!
//! # Merkle trees
//!
//! [`Engine::build_trees`] gives the roots and proofs of Bitcoin's, RFC 6962's, Ethereum's, Plonky2's, Plonky3's and
//! Miden's trees, and [`Engine::verify_proofs`] checks proofs. [`Engine::keep_tree`] leaves a tree on the GPU, to answer
//! proofs later. [`Engine::commit`] makes a prover's whole commitment: several matrices of mixed heights, and a cap.
//!
//! # Flat buffers
//!
//! [`Engine::sign_into`], [`Engine::expand_into`] and [`Leaves::packed`] work on one buffer of the caller's, with no
//! allocation for each item. A [`DeviceBuffer`] is one in a GPU's memory, which may be another program's.
//! [`Engine::blake3`] hashes either kind where it lies.
//!
//! # Cargo features
//!
//! `cuda` and `wgpu` are the two GPU backends, and both are on by default. A program that only verifies a few
//! signatures can leave them out with `default-features = false`; everything then runs on the CPU.
//!
//! # What is checked
//!
//! By default no result leaves on the word of one GPU computation. It is computed twice, on other threads and blocks,
//! unless something else proves it. Each kernel must also give the CPU's answer before its first use, every block must
//! report that it ran to its end, and the CPU computes a random result in 1,024 again. See [`Check`].

mod blake3;
mod cache_file;
mod device_buffer;
mod engine;
mod ggm;
mod key_encoding;
mod key_file;
mod message;
mod passphrase;
mod signature_bytes;
mod slh_dsa;
mod stateful;
mod tree;

pub use hashgrove_io::{Error, ErrorKind};
pub use hashgrove_runtime::{Backend, Check, DeviceReport, Devices, Event, survey_devices};

pub use self::blake3::Data;
pub use self::device_buffer::DeviceBuffer;
pub use self::engine::{Engine, EngineBuilder};
pub use self::ggm::{ExpandRequest, GgmScheme, KeptLeaves};
pub use self::key_file::{Key, PublicKey, SchemeName};
pub use self::message::Message;
pub use self::passphrase::Passphrase;
pub use self::signature_bytes::Signature;
pub use self::slh_dsa::{Prehash, SignRequest, SignatureScheme, SigningKey, VerifyRequest, VerifyingKey};
pub use self::stateful::{
    KeySummary, StatefulFamily, StatefulKey, StatefulKeyRequest, StatefulScheme, StatefulSignature,
    StatefulVerifyRequest, StatefulVerifyingKey,
};
pub use self::tree::{
    CommitRequest, Commitment, Consistency, Digest, KeptTree, LeafFormat, Leaves, Matrix, Opening,
    OpeningRequest, Proof, ProofRequest, Prover, Tree, TreeRequest, TreeScheme, TreeSpec,
};

pub use signature;
