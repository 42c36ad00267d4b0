//! LMS, HSS, XMSS and XMSS^MT: keys whose every signature uses up an index.

mod cache;
mod create;
mod file;
mod forest;
mod held;
mod key;
pub(crate) mod ledger;
pub(crate) mod part;
mod public;
mod scheme;
mod sign;
mod split;
mod state;
mod verify;

pub use self::create::StatefulKeyRequest;
pub(crate) use self::file::MIN_KEY_FILE_BYTES;
pub use self::key::{KeySummary, StatefulKey};
pub use self::public::StatefulVerifyingKey;
pub use self::scheme::{StatefulFamily, StatefulScheme};
pub use self::sign::StatefulSignature;
pub use self::verify::StatefulVerifyRequest;
