//! The kinds of work that jobs do.

/// A kind of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Making keys.
    Keygen,
    /// Signing, each message under its own key unless that is stateful.
    Sign,
    /// Signing, all messages under one key.
    SignOneKey,
    /// Verifying, each signature under its own key.
    Verify,
    /// Making a FORS public key from its trees, with the paths of one signature.
    Fors,
    /// Building FORS trees that are too tall to count by the key.
    ForsLeaves,
    /// Building a Merkle tree, or the tall one of a key.
    Root,
    /// Expanding a GGM tree.
    Expand,
}

impl Operation {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Keygen,
        Self::Sign,
        Self::SignOneKey,
        Self::Verify,
        Self::Fors,
        Self::ForsLeaves,
        Self::Root,
        Self::Expand,
    ];

    /// The kinds that are measured when none is named.
    pub const USUAL: [Self; 5] = [Self::Keygen, Self::Sign, Self::Verify, Self::Root, Self::Expand];

    /// The name that users give.
    pub fn name(self) -> &'static str {
        match self {
            Self::Keygen => "keygen",
            Self::Sign => "sign",
            Self::SignOneKey => "sign-one-key",
            Self::Verify => "verify",
            Self::Fors => "fors",
            Self::ForsLeaves => "fors-leaves",
            Self::Root => "root",
            Self::Expand => "expand",
        }
    }

    /// What its rate counts, in the plural.
    pub fn items(self) -> &'static str {
        match self {
            Self::Keygen | Self::Fors => "keys",
            Self::Sign | Self::SignOneKey => "signatures",
            Self::Verify => "verifications",
            Self::ForsLeaves | Self::Root | Self::Expand => "leaves",
        }
    }
}
