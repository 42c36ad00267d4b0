//! What became of a job, and the line that says so.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use hashgrove::{Error, ErrorKind, Signature};
use hashgrove_io::About;
use serde::Serialize;
use serde_json::value::RawValue;
use zeroize::{Zeroize, Zeroizing};

use crate::error_report::ErrorReport;
use crate::tree_results::Proofs;
use crate::whole_number::whole_number;
use crate::wiped::reserve_wiping;

/// How much text a thread makes at a time: little enough to stay in its cache until it is written.
const PIECE_BYTES: usize = 1 << 20;

/// Something about a job, with what identifies that job.
pub struct Tagged<T> {
    /// Counted from 1.
    pub line: usize,
    /// Echoed as written, so that no number is rounded.
    pub id: Option<Box<RawValue>>,
    pub state: T,
}

pub type Answer = Tagged<Result<Outcome, Error>>;

/// The result of a job that succeeded.
pub enum Outcome {
    Signed { signature: bytes::Bytes, index: Option<u64> },
    Valid,
    Fields(serde_json::Value),
    Proofs(Box<Proofs>),
    Key { public_key: Vec<u8>, private_key: Option<Zeroizing<Vec<u8>>> },
    Leaves(Zeroizing<Vec<u8>>),
    Copath { seeds: Zeroizing<Vec<u8>>, seed_len: usize },
    Written,
}

/// What one thread turns into text at a time.
pub enum Piece {
    Answers(Vec<Answer>),
    /// A range of the proofs of an answer that has too many for one piece.
    Proofs(Arc<Answer>, Range<usize>),
}

/// The text of a [`Piece`].
pub struct Text {
    bytes: Vec<u8>,
    /// Wiping takes longer than all else that is done to a signature here.
    is_secret: bool,
}

impl Outcome {
    pub fn signed(signature: Signature, index: Option<u64>) -> Self {
        Self::Signed { signature: bytes::Bytes::from_owner(signature), index }
    }
}

impl Answer {
    /// An upper bound on the length of the result's line, unless it is a root's or an error's.
    fn text_bytes(&self) -> usize {
        const PUNCTUATION: usize = 128;
        let in_hex = match &self.state {
            Ok(Outcome::Signed { signature, .. }) => signature.len(),
            Ok(Outcome::Key { public_key, .. }) => 3 * public_key.len(),
            Ok(Outcome::Leaves(leaves)) => leaves.len(),
            Ok(Outcome::Copath { seeds, .. }) => 2 * seeds.len(),
            Ok(Outcome::Proofs(proofs)) => proofs.count() * proofs.text_bytes_each() / 2,
            Ok(Outcome::Valid | Outcome::Fields(_) | Outcome::Written) | Err(_) => 0,
        };
        PUNCTUATION + self.id.as_ref().map_or(0, |id| id.get().len()) + 2 * in_hex
    }

    /// `error`, with the line and id of its job.
    pub fn placed(&self, error: &Error) -> Error {
        error.clone().about(format_args!("line {}", self.line))
    }
}

impl Piece {
    pub fn cut(answers: Vec<Answer>) -> Vec<Self> {
        let in_a_piece = |proofs: &Proofs| (PIECE_BYTES / proofs.text_bytes_each()).max(1);
        let (mut pieces, mut bytes) = (Vec::new(), 0);
        for answer in answers {
            bytes += answer.text_bytes();
            match (&answer.state, pieces.last_mut()) {
                (Ok(Outcome::Proofs(proofs)), _) if proofs.count() > in_a_piece(proofs) => {
                    let (count, step, answer) = (proofs.count(), in_a_piece(proofs), Arc::new(answer));
                    let piece = |first| Self::Proofs(answer.clone(), first..count.min(first + step));
                    pieces.extend((0..count).step_by(step).map(piece));
                }
                (_, Some(Self::Answers(piece))) if bytes <= PIECE_BYTES => piece.push(answer),
                _ => {
                    bytes = answer.text_bytes();
                    pieces.push(Self::Answers(vec![answer]));
                }
            }
        }
        pieces
    }
}

impl Text {
    pub fn of(piece: &Piece) -> Self {
        let mut text = Self { bytes: Vec::new(), is_secret: false };
        match piece {
            Piece::Answers(answers) => {
                text.bytes.reserve(answers.iter().map(Answer::text_bytes).sum());
                answers.iter().for_each(|answer| text.line(answer));
            }
            Piece::Proofs(answer, range) => {
                let Ok(Outcome::Proofs(proofs)) = &answer.state else { unreachable!("only proofs are cut") };
                if range.start == 0 {
                    text.open(answer).push(r#""ok":true"#);
                }
                text.proofs(proofs, range.clone()).push(if range.end == proofs.count() { "}\n" } else { "" });
            }
        }
        text
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Hex needs no escaping, and a serialiser's search for what does would be slower than a GPU signs.
    fn line(&mut self, answer: &Answer) {
        self.open(answer);
        match &answer.state {
            Ok(outcome) => self.push(r#""ok":true"#).outcome(outcome),
            Err(reason) if reason.kind() == ErrorKind::Invalid => {
                self.push(r#""ok":true,"valid":false"#).field("reason").json(reason.to_string())
            }
            Err(error) => {
                self.push(r#""ok":false"#).field("error").json(ErrorReport::from(&answer.placed(error)))
            }
        }
        .push("}\n");
    }

    fn open(&mut self, answer: &Answer) -> &mut Self {
        self.push("{");
        if let Some(id) = &answer.id {
            self.push(r#""id":"#).push(id.get()).push(",");
        }
        self
    }

    fn members(&mut self, object: &serde_json::Value) -> &mut Self {
        let members = object.as_object().into_iter().flatten();
        members.fold(self, |text, (name, value)| text.field(name).json(value))
    }

    /// Writes a `range` of the `proofs`, with the text that comes before the first proof and after the last.
    fn proofs(&mut self, proofs: &Proofs, range: Range<usize>) -> &mut Self {
        if range.start == 0 {
            self.members(&proofs.prover.describe()).field("proofs").push("[");
        }
        for at in range.clone() {
            self.push(if at == 0 { "" } else { "," }).json(proofs.get(at));
        }
        self.push(if range.end == proofs.count() { "]" } else { "" })
    }

    fn outcome(&mut self, outcome: &Outcome) -> &mut Self {
        match outcome {
            Outcome::Signed { signature, index } => {
                self.field("signature").hex(signature);
                match index {
                    Some(index) => self.field("index").json(whole_number(*index)),
                    None => self,
                }
            }
            Outcome::Valid => self.field("valid").json(true),
            Outcome::Fields(fields) => self.members(fields),
            Outcome::Proofs(proofs) => self.proofs(proofs, 0..proofs.count()),
            Outcome::Key { public_key, private_key } => {
                self.field("public_key").hex(public_key);
                match private_key {
                    Some(key) => self.field("private_key").secret(key),
                    None => self,
                }
            }
            Outcome::Leaves(leaves) => self.field("leaves").secret(leaves),
            Outcome::Copath { seeds, seed_len } => {
                self.field("copath").push("[");
                for (index, seed) in seeds.chunks(*seed_len).enumerate() {
                    self.push(if index == 0 { "" } else { "," }).secret(seed);
                }
                self.push("]")
            }
            Outcome::Written => self,
        }
    }

    /// Adds so many `bytes`, to be filled in.
    fn room(&mut self, bytes: usize) -> &mut [u8] {
        if self.is_secret {
            reserve_wiping(&mut self.bytes, bytes);
        }
        let start = self.bytes.len();
        self.bytes.resize(start + bytes, 0);
        &mut self.bytes[start..]
    }

    fn push(&mut self, text: &str) -> &mut Self {
        self.room(text.len()).copy_from_slice(text.as_bytes());
        self
    }

    fn json(&mut self, value: impl Serialize) -> &mut Self {
        serde_json::to_writer(&mut *self, &value).expect("every key is a string");
        self
    }

    fn field(&mut self, name: &str) -> &mut Self {
        self.push(",").json(name).push(":")
    }

    fn hex(&mut self, bytes: &[u8]) -> &mut Self {
        hex::encode_to_slice(bytes, self.push("\"").room(2 * bytes.len())).expect(TWO_DIGITS);
        self.push("\"")
    }

    fn secret(&mut self, bytes: &[u8]) -> &mut Self {
        self.is_secret = true;
        base16ct::lower::encode(bytes, self.push("\"").room(2 * bytes.len())).expect(TWO_DIGITS);
        self.push("\"")
    }
}

const TWO_DIGITS: &str = "there are two digits for each byte";

impl Write for Text {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.room(bytes.len()).copy_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        if self.is_secret {
            self.bytes.zeroize();
        }
    }
}
