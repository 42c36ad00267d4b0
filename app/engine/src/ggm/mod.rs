//! GGM trees: expanding a seed, and puncturing it.

mod expand;
mod kept;
mod request;
mod scheme;
mod window;

pub use self::kept::KeptLeaves;
pub use self::request::ExpandRequest;
pub use self::scheme::GgmScheme;
