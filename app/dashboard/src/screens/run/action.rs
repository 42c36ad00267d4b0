//! What the Run screen can do.

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Action {
    #[default]
    Keygen,
    Sign,
    Verify,
    Root,
    Prove,
    VerifyProofs,
    Batch,
}

impl Action {
    pub const ALL: [Self; 7] =
        [Self::Keygen, Self::Sign, Self::Verify, Self::Root, Self::Prove, Self::VerifyProofs, Self::Batch];

    /// The action's name, its button's text, and what it does.
    pub fn words(self) -> [&'static str; 3] {
        match self {
            Self::Keygen => [
                "Make a key",
                "Make",
                "Writes a private key, and its public key beside it. No file is replaced.",
            ],
            Self::Sign => [
                "Sign files",
                "Sign",
                "Writes a signature for each file. A folder also gets a signed manifest of all that is in it.",
            ],
            Self::Verify => [
                "Verify files",
                "Verify",
                "Checks each file against its signature, and a folder for any changed, missing or added file.",
            ],
            Self::Root => ["Find a tree's root", "Build", "Reads a file of leaves, of any size."],
            Self::Prove => ["Prove leaves", "Prove", "Writes a proof for each of some leaves."],
            Self::VerifyProofs => {
                ["Verify proofs", "Verify", "Checks them against a root and a size that you trust."]
            }
            Self::Batch => {
                ["Run a job file", "Run the jobs", "Reads a JSON object a line, and writes a result a line."]
            }
        }
    }
}
