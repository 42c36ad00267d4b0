//! Hash-based signatures, Merkle trees and GGM trees in batches, on a GPU where there is one.
//!
//! hashgrove makes, signs with and verifies the twelve SLH-DSA parameter sets of FIPS 205, and six of
//! SPHINCS+ v3.0. An [`Engine`] takes a batch, runs it on CUDA, wgpu or every core, checks what comes back, and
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
//! proofs later.
//!
//! # What is checked
//!
//! By default no result leaves on the word of one GPU computation. It is computed twice, on other threads and blocks,
//! unless something else proves it. Each kernel must also give the CPU's answer before its first use, every block must
//! report that it ran to its end, and the CPU computes a random result in 1,024 again. See [`Check`].

mod device;
mod dispatch;
mod engine;
mod event;
mod folders;
mod ggm;
mod key_cache;
mod keys;
mod message;
mod request;
mod scheme;
mod stateful;
mod tree;
#[doc(hidden)]
pub mod unstable;

pub use hashgrove_io::{Error, ErrorKind};
pub use signature;

pub use self::device::{Backend, DeviceReport, Devices, survey_devices};
pub use self::dispatch::trust::Check;
pub use self::engine::{Engine, EngineBuilder};
pub use self::event::Event;
pub use self::ggm::{ExpandRequest, GgmScheme, KeptLeaves};
pub use self::keys::{Signature, SigningKey, VerifyingKey};
pub use self::message::Message;
pub use self::request::{SignRequest, VerifyRequest};
pub use self::scheme::{Prehash, SignatureScheme};
pub use self::stateful::{
    StatefulFamily, StatefulKey, StatefulKeyRequest, StatefulScheme, StatefulSignature,
    StatefulVerifyRequest, StatefulVerifyingKey,
};
pub use self::tree::{
    Consistency, Digest, KeptTree, LeafFormat, Leaves, Proof, ProofRequest, Tree, TreeRequest, TreeScheme,
    TreeSpec,
};
