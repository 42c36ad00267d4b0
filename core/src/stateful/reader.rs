//! Taking keys and signatures apart.

/// Why a signature is invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Refusal {
    #[error("the signature is cut short")]
    Short,
    #[error("the signature has bytes after its end")]
    Trailing,
    #[error("the signature's type codes or levels are unknown, or not those of its key")]
    OtherType,
    #[error("the signature's index is outside its tree")]
    Index,
    #[error("this is a bare LMS signature, and the key is of HSS, which starts with a count of levels")]
    IsBare,
    #[error("this is an HSS signature, which starts with a count of levels, and the key is of bare LMS")]
    IsHss,
    #[error("the signature does not match the message and key")]
    Mismatch,
}

/// The part that has not been read yet.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], Refusal> {
        self.0.split_off(..count).ok_or(Refusal::Short)
    }

    /// A big-endian number of at most 8 bytes.
    pub fn number(&mut self, bytes: usize) -> Result<u64, Refusal> {
        Ok(self.bytes(bytes)?.iter().fold(0, |high, &byte| high << 8 | u64::from(byte)))
    }

    pub fn expect(&mut self, code: &[u8]) -> Result<(), Refusal> {
        (self.bytes(code.len())? == code).then_some(()).ok_or(Refusal::OtherType)
    }

    pub fn end(self) -> Result<(), Refusal> {
        self.0.is_empty().then_some(()).ok_or(Refusal::Trailing)
    }
}
