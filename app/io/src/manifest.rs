//! The manifest of a signed folder: every file's digest and relative path, as `sha256sum` writes them.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256, Sha512};

use crate::{Error, files, input_error, invalid_error, read_error, shown};

/// The manifest's name, at the top of the folder that gets the signatures.
pub const FILE_NAME: &str = "hashgrove.manifest";
/// How a manifest of any version starts. The version and a line end follow.
pub const HEADER: &[u8] = b"# hashgrove manifest ";
const VERSION: &[u8] = b"1";
/// Enough for several million files.
pub const MAX_BYTES: usize = 1 << 30;

/// The hash of a manifest's files.
#[derive(Clone, Copy)]
pub enum Algorithm {
    /// SHA-256, for keys of 128-bit security.
    Sha256,
    /// SHA-512, for all other keys, whose signatures would otherwise be no stronger than a collision in SHA-256.
    Sha512,
}

impl Algorithm {
    /// The one for manifests that are signed under a key whose hashes have so many bytes.
    pub fn for_hash_bytes(bytes: usize) -> Self {
        if bytes <= 16 { Self::Sha256 } else { Self::Sha512 }
    }

    /// The digest of the file at `path`.
    pub fn digest(self, path: &Path) -> Result<Vec<u8>, Error> {
        fn digest<H: Digest>(path: &Path) -> Result<Vec<u8>, Error> {
            let mut hasher = H::new();
            File::open(path)
                .and_then(|file| files::read_in_pieces(file, |piece| hasher.update(piece)))
                .map_err(|cause| read_error(path, cause))?;
            Ok(hasher.finalize().to_vec())
        }
        match self {
            Self::Sha256 => digest::<Sha256>(path),
            Self::Sha512 => digest::<Sha512>(path),
        }
    }

    fn digest_len(self) -> usize {
        match self {
            Self::Sha256 => Sha256::output_size(),
            Self::Sha512 => Sha512::output_size(),
        }
    }
}

/// A file's path below its folder, with `/` between the parts. It need not be UTF-8.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(Vec<u8>);

impl Name {
    /// The name of a `relative` path.
    pub fn of(relative: &Path) -> Self {
        Self(Vec::from_iter(relative.iter().map(|part| part.as_encoded_bytes())).join(&b'/'))
    }

    /// The relative path that it stands for.
    pub fn to_path(&self) -> PathBuf {
        #[cfg(unix)]
        return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(&self.0).into();
        #[cfg(not(unix))]
        return String::from_utf8_lossy(&self.0).split('/').collect();
    }

    /// The name, with the three characters escaped that `sha256sum` escapes.
    fn escaped(&self) -> Vec<u8> {
        let mut escaped = Vec::with_capacity(self.0.len());
        for &byte in &self.0 {
            match byte {
                b'\\' | b'\n' | b'\r' => escaped.extend(byte.escape_ascii()),
                _ => escaped.push(byte),
            }
        }
        escaped
    }

    fn unescape(escaped: &[u8]) -> Option<Self> {
        let (mut name, mut bytes) = (Vec::new(), escaped.iter());
        while let Some(&byte) = bytes.next() {
            name.push(match (byte, (byte == b'\\').then(|| bytes.next())) {
                (_, None) => byte,
                (_, Some(Some(b'\\'))) => b'\\',
                (_, Some(Some(b'n'))) => b'\n',
                (_, Some(Some(b'r'))) => b'\r',
                _ => return None,
            });
        }
        Some(Self(name))
    }
}

/// The digest of each file in a folder, by name.
#[derive(Default, Debug, PartialEq)]
pub struct Manifest(BTreeMap<Name, Vec<u8>>);

/// How a file differs from what was signed.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// The file's contents differ from those that were signed.
    Changed,
    /// The file's contents are those that were signed under this other name.
    Swapped(Name),
    /// The file was signed, and is gone.
    Missing,
    /// The file was signed under this other name, which is gone.
    Renamed(Name),
    /// The file was not signed.
    Added,
}

impl Change {
    /// One word for it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Changed | Self::Swapped(_) => "changed",
            Self::Missing => "missing",
            Self::Renamed(_) => "renamed",
            Self::Added => "added",
        }
    }

    /// The verdict on a file with this change.
    pub fn to_error(&self) -> Error {
        let detail = match self {
            Self::Changed => "its contents are not those in the signed manifest".into(),
            Self::Swapped(other) => {
                format!("it was swapped with {}, or copied from it", shown(&other.to_path()))
            }
            Self::Missing => "it is in the signed manifest, and not in the folder".into(),
            Self::Renamed(old) => format!("it was signed as {}, which is missing", shown(&old.to_path())),
            Self::Added => "it is not in the signed manifest".into(),
        };
        invalid_error(format!("{}: {detail}", self.kind()))
    }
}

impl FromIterator<(Name, Vec<u8>)> for Manifest {
    fn from_iter<I: IntoIterator<Item = (Name, Vec<u8>)>>(files: I) -> Self {
        Self(files.into_iter().collect())
    }
}

impl Manifest {
    /// The names of the listed files, in order.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.0.keys()
    }

    /// The digest of the file with this `name`, if it is listed.
    pub fn digest(&self, name: &Name) -> Option<&[u8]> {
        self.0.get(name).map(Vec::as_slice)
    }

    /// The contents of its file.
    pub fn encode(&self) -> Result<Vec<u8>, Error> {
        let mut text = [HEADER, VERSION, b"\n"].concat();
        for (name, digest) in &self.0 {
            let escaped = name.escaped();
            let mark = if escaped == name.0 { "" } else { "\\" };
            // To `sha256sum`, a bare `-` is standard input.
            let folder = if name.0 == b"-" { "./" } else { "" };
            for part in
                [mark.as_bytes(), hex::encode(digest).as_bytes(), b"  ", folder.as_bytes(), &escaped, b"\n"]
            {
                text.extend_from_slice(part);
            }
        }
        if text.len() > MAX_BYTES {
            return Err(input_error("the manifest would be over 1 GiB; sign the folder in parts"));
        }
        Ok(text)
    }

    /// Decodes the contents of a manifest whose signature is valid.
    pub fn decode(text: &[u8], algorithm: Algorithm) -> Result<Self, Error> {
        let Some(rest) = text.strip_prefix(HEADER) else {
            return Err(invalid_error("it is some other signed file, and no manifest"));
        };
        let mut lines = rest.strip_suffix(b"\n").unwrap_or(rest).split(|&byte| byte == b'\n');
        if lines.next() != Some(VERSION) {
            return Err(input_error("it is not of version 1; use a newer hashgrove"));
        }
        let files = lines.zip(2..).map(|(line, number)| {
            decode_line(line, algorithm)
                .ok_or_else(|| input_error(format!("its line {number} is not the digest and name of a file")))
        });
        let mut files = files.collect::<Result<Vec<_>, _>>()?;
        files.sort_by(|a, b| a.0.cmp(&b.0));
        match files.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(input_error(format!("it lists {} twice", shown(&pair[0].0.to_path())))),
            None => Ok(Self::from_iter(files)),
        }
    }

    /// Every way in which the `found` files differ from those that were signed. A renamed file is reported under its
    /// new name alone.
    pub fn changes_in(&self, found: &Self) -> BTreeMap<Name, Change> {
        if self == found {
            return BTreeMap::new();
        }
        let (mut missing, mut overwritten) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for (name, digest) in self.0.iter().rev() {
            match found.0.get(name) {
                None => missing.entry(digest).or_default().push(name),
                Some(now) if now != digest => _ = overwritten.insert(digest, name),
                Some(_) => {}
            }
        }
        let mut changes = BTreeMap::new();
        for (name, digest) in &found.0 {
            let change = match self.0.get(name) {
                Some(signed) if signed == digest => continue,
                Some(_) => {
                    overwritten.get(digest).map_or(Change::Changed, |&other| Change::Swapped(other.clone()))
                }
                None => match missing.get_mut(digest).and_then(Vec::pop) {
                    Some(old) => Change::Renamed(old.clone()),
                    None => Change::Added,
                },
            };
            changes.insert(name.clone(), change);
        }
        changes.extend(missing.into_values().flatten().map(|name| (name.clone(), Change::Missing)));
        changes
    }
}

fn decode_line(line: &[u8], algorithm: Algorithm) -> Option<(Name, Vec<u8>)> {
    let after_mark = line.strip_prefix(b"\\");
    let (digits, rest) = after_mark.unwrap_or(line).split_at_checked(2 * algorithm.digest_len())?;
    let name = rest.strip_prefix(b"  ")?;
    let name = name.strip_prefix(b"./").unwrap_or(name);
    let name = if after_mark.is_some() { Name::unescape(name)? } else { Name(name.into()) };
    Some((name, hex::decode(digits).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn every_name_comes_back() {
        let names = (1..=255).flat_map(|byte| [vec![byte], vec![b'\\', byte, b'n'], vec![b'a', b'/', byte]]);
        let manifest = Manifest::from_iter(names.map(|name| (Name(name), vec![7; 32])));
        assert_eq!(Manifest::decode(&manifest.encode().unwrap(), Algorithm::Sha256).unwrap(), manifest);
    }

    #[test]
    fn what_is_not_understood_is_no_verdict() {
        let line = format!("{}  a\n", "00".repeat(32));
        for rest in ["2\n".into(), "1\nabc\n".into(), format!("1\n{line}{line}"), format!("1\n00{line}")] {
            let refusal =
                Manifest::decode(&[HEADER, rest.as_bytes()].concat(), Algorithm::Sha256).unwrap_err();
            assert_eq!(refusal.kind(), ErrorKind::Input, "{rest}");
        }
    }
}
