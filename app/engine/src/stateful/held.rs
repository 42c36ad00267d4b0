//! A key file and its page of the ledger, both locked: the only way to change either.

use std::ops::Range;

use hashgrove_core::text::{counted, grouped};
use hashgrove_io::input_error;

use super::key::{Locked, StatefulKey};
use super::ledger::{Account, Ledger, left_by_ledger};
use super::part::Part;
use super::state::{State, Stored};
use crate::{Engine, Error};

pub(super) struct Held<'a> {
    key: &'a StatefulKey,
    ledger: Ledger,
    locked: Locked<'a>,
    stored: Stored,
    /// The range of indices that the key file records.
    stored_part: Part,
}

impl Engine {
    /// Waits for any other signer, also of a copy, and reads what it left. It warns if the file is behind the ledger.
    pub(super) fn hold<'a>(&self, key: &'a StatefulKey) -> Result<Held<'a>, Error> {
        let folder = self.ledger_folder().ok_or_else(|| {
            key.about(input_error(
                "there is no folder for the ledger of used indices; set HASHGROVE_HOME to a lasting one",
            ))
        })?;
        let (locked, stored, stored_part) = key.lock()?;
        let ledger = Ledger::lock(folder, Account::of(&key.header.key)).map_err(|error| key.about(error))?;
        let held = Held { key, ledger, locked, stored, stored_part };

        let (own_start, unused) = (held.stored.state.next.max(stored_part.id.first), held.unused());
        let skipped = held.ledger.unused(stored_part, own_start).start - own_start;
        let given_away = stored_part.end - unused.end;
        if skipped > 0 || given_away > 0 {
            let news = match skipped {
                0 => format!(
                    "its last {} went to another file in a split",
                    counted(given_away as usize, "signature")
                ),
                _ => format!("it goes on after the ledger, at index {}", grouped(unused.start as usize)),
            };
            let cause = format!(
                "this file is behind the ledger, like a copy, a restored backup or a reused seed; {news}"
            );
            self.runtime.warn(key.about(input_error(cause)));
        }
        Ok(held)
    }

    /// How many more signatures `key` can make here. That is fewer than its file says if a copy of it has signed.
    pub fn signatures_left(&self, key: &StatefulKey) -> Result<u64, Error> {
        let (_locked, stored, part) = key.lock()?;
        let account = Account::of(&key.header.key);
        left_by_ledger(self.ledger_folder(), account, part, stored.state.next)
            .map_err(|error| key.about(error))
    }
}

impl<'a> Held<'a> {
    pub fn state(&self) -> &State {
        &self.stored.state
    }

    /// The file's part, less what the ledger knows to have been split off.
    pub fn part(&self) -> Part {
        Part { end: self.unused().end, ..self.stored_part }
    }

    /// The indices that neither the file nor the ledger has handed out.
    pub fn unused(&self) -> Range<u64> {
        let unused = self.ledger.unused(self.stored_part, self.stored.state.next);
        unused.start.min(unused.end)..unused.end
    }

    /// Notes a part that is about to get a file of its own. The next [`save`](Self::save) makes that last.
    pub fn note_new(&mut self, part: Part) {
        self.ledger.record(part, part.id.first);
    }

    /// Saves a `state` and a `part` in the file, and then in the ledger. Only after that may anything be released that
    /// they have used up. The locks last for as long as the result is kept.
    pub fn save(mut self, state: &State, part: Part) -> Result<impl Sized + use<'a>, Error> {
        let handed_out = self.ledger.unused(part, state.next).start;
        self.ledger.record(part, handed_out);
        let Self { key, ledger, locked, stored, stored_part } = self;
        // In place, because a rename would leave a hard link or a waiting signer with the old state.
        ledger.save_after(|| {
            let disk = locked.file();
            if part != stored_part {
                part.store(&key.header, disk).map_err(|cause| key.unsaved(cause))?;
            }
            stored.replace(&key.header, state, disk).map_err(|cause| key.unsaved(cause))
        })?;
        Ok((ledger, locked))
    }
}
