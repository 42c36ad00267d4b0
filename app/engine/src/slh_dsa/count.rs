//! Counting the signatures of a key that is secure for only so many. The count is a page of the stateful keys' ledger.

use hashgrove_core::catalogue::Entry;
use hashgrove_core::text::{counted, grouped};
use hashgrove_io::{error_of_kind, input_error};
use sha2::{Digest, Sha256};

use crate::stateful::ledger::{Account, Ledger, LowKeyWarnings, left_by_ledger};
use crate::stateful::part::Part;
use crate::{Engine, Error, ErrorKind, VerifyingKey};

fn account_of(key: &VerifyingKey) -> Account {
    let name = Sha256::new_with_prefix(format!("count of {}\n", key.scheme())).chain_update(key.to_bytes());
    Account { name: name.finalize().into(), scheme: Entry::Signature(key.scheme().0) }
}

impl Engine {
    /// How many signatures `key` has made on this machine, if its scheme has a [limit](crate::SignatureScheme::capacity).
    pub fn signatures_made(&self, key: &VerifyingKey) -> Result<Option<u64>, Error> {
        let Some(capacity) = key.scheme().capacity() else { return Ok(None) };
        Ok(Some(capacity - left_by_ledger(self.ledger_folder(), account_of(key), Part::up_to(capacity), 0)?))
    }

    /// Counts as many of so many `wanted` signatures as `key` may still make, and says how many that is.
    pub(super) fn count_signatures(&self, key: &VerifyingKey, wanted: usize) -> Result<usize, Error> {
        let Some(capacity) = key.scheme().capacity() else { return Ok(wanted) };
        let folder = self.ledger_folder().ok_or_else(|| {
            input_error("there is no folder for the ledger that counts signatures; set HASHGROVE_HOME to a lasting one")
        })?;
        let (account, all) = (account_of(key), Part::up_to(capacity));
        let mut ledger = Ledger::lock(folder, account)?;
        let before = ledger.unused(all, 0).start.min(capacity);
        let after = capacity.min(before + wanted as u64);
        if after > before {
            ledger.record(all, after);
            ledger.save_after(|| Ok(()))?;
            if self.runtime.state::<LowKeyWarnings>().is_due(account, capacity - after, capacity) {
                let left = counted((capacity - after) as usize, "signature");
                self.runtime.warn(format_args!(
                    "the key has {left} left, of the {} that it is secure for",
                    grouped(capacity as usize)
                ));
            }
        }
        Ok((after - before) as usize)
    }
}

/// The error for a signature past the limit.
pub(super) fn spent(key: &VerifyingKey) -> Error {
    let capacity = grouped(key.scheme().capacity().unwrap_or_default() as usize);
    error_of_kind(
        ErrorKind::KeySpent,
        format!("the key has made all {capacity} signatures that it is secure for; make a new key"),
    )
}
