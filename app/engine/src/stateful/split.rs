//! Giving up indices without signing: to a new key file, or to nobody.

use std::path::Path;

use hashgrove_core::text::{counted, grouped};
use hashgrove_io::files::KeyPairOutput;
use hashgrove_io::{error_of_kind, input_error};

use super::cache::Cache;
use super::held::Held;
use super::part::{Part, PartId};
use crate::{Engine, Error, ErrorKind, StatefulKey};

impl Engine {
    /// Moves the last `count` unused indices of `key` to a new key file at `path`, with its `.pub` and `.cache`. Both files
    /// then sign under the one public key, on one machine or on two. This is the safe way to make a backup.
    ///
    /// `key` gives the indices up before the new file exists, so if the process dies between the two they are lost,
    /// and never in both.
    ///
    /// ```
    /// use hashgrove::{Engine, StatefulKeyRequest};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let (engine, path) = (Engine::builder().home(folder.path()).build()?, folder.path().join("boot.key"));
    /// let mut key = engine.create_stateful_key(StatefulKeyRequest::new("lms-sha256-m32-h5-w8".parse()?, &path))?;
    ///
    /// let mut spare = engine.split_stateful_key(&mut key, 12, folder.path().join("spare.key"))?;
    /// assert_eq!((key.signatures_left()?, spare.signatures_left()?), (20, 12));
    /// assert_eq!(engine.sign_stateful(&mut spare, &["version 1".into()]).remove(0)?.index, 20);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn split_stateful_key(
        &self,
        key: &mut StatefulKey,
        count: u64,
        path: impl AsRef<Path>,
    ) -> Result<StatefulKey, Error> {
        let path = path.as_ref();
        if count == 0 {
            return Err(input_error("a part of a key needs at least one index"));
        }
        let output = KeyPairOutput::new(path)?;
        let mut held = self.hold(key)?;
        check_has(key, &held, count)?;

        let (source, state) = (held.part(), held.state().clone());
        let first = source.end - count;
        let part = Part { id: PartId { first, generation: source.id.generation + 1 }, end: source.end };
        let contents = part.new_file(&key.header, &state);
        output.check_room(contents.len())?;
        held.note_new(part);
        let locks = held.save(&state, Part { end: first, ..source })?;
        output.write(&contents, &key.verifying_key().encode()).map_err(|error| {
            input_error(format!(
                "{error}; its indices have left the old file, and are lost unless the new one is there"
            ))
        })?;
        drop(locks);

        let new = StatefulKey::open(path)?;
        // Without a cache the part builds its trees when it first signs, and says so then.
        _ = Cache::read(key.header.key.scheme, &key.cache_path).save(&new.cache_path);
        Ok(new)
    }

    /// Gives up the next `count` unused indices of `key` for good, as when a copy may have used them elsewhere.
    pub fn skip_indices(&self, key: &mut StatefulKey, count: u64) -> Result<(), Error> {
        let held = self.hold(key)?;
        check_has(key, &held, count)?;
        let (next, part, mut state) = (held.unused().start + count, held.part(), held.state().clone());
        if next > state.next {
            // A state holds the links of the last index that was handed out.
            let forest = self.runtime.with_fallback(|| self.forest_for(key, &state, next - 1..=next - 1))?;
            state = forest.state_before(next);
            self.save_cache(key, &forest.cache);
        }
        held.save(&state, part).map(drop)
    }
}

fn check_has(key: &StatefulKey, held: &Held, count: u64) -> Result<(), Error> {
    let left = held.unused().end - held.unused().start;
    if count <= left {
        return Ok(());
    }
    let cause =
        format!("the key has {} left, not {}", counted(left as usize, "signature"), grouped(count as usize));
    Err(key.about(error_of_kind(ErrorKind::KeySpent, cause)))
}
