//! Files of leaves, as a job or a command describes them. The library reads the plain formats, and this the others.

mod json;
mod npy;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use hashgrove::{Engine, Error, LeafFormat, Leaves};
use hashgrove_core::catalogue::LEAF_FORMATS;
use hashgrove_core::merkle::Spec;
use hashgrove_io::{About, files, input_error, read_error, shown};

use crate::table::{self, Table, Types};

/// What a user has said of a file of leaves.
#[derive(Default)]
pub struct Description {
    /// One of [`LEAF_FORMATS`].
    pub format: Option<String>,
    /// The length of a binary leaf.
    pub leaf_bytes: Option<usize>,
    /// The Solidity types of a table's columns, with commas between them.
    pub types: Option<String>,
    /// Whether a table's first row is a header, where that cannot be seen.
    pub header: Option<bool>,
    /// Whether to take amounts that look as if a spreadsheet had rounded them.
    pub exact_amounts: bool,
}

/// How a file holds its leaves.
#[derive(Clone)]
pub enum Format {
    /// One that the library reads.
    Plain(LeafFormat),
    /// A JSON array.
    Json,
    /// A NumPy array.
    Npy,
    /// Rows of Solidity values.
    Table(Table),
}

/// Where a file's bytes are.
#[derive(Clone, Copy)]
pub enum Contents<'a> {
    /// At this path.
    File(&'a Path),
    /// On standard input.
    Stdin,
    /// Here.
    Bytes(&'a [u8]),
}

impl Description {
    /// The format that it names, or else the usual one for the tree and for the name of the `file`.
    pub fn format(&self, spec: Spec, file: Option<&Path>) -> Result<Format, Error> {
        let (kind, name) = (spec.kind, self.format.as_deref());
        let takes_rows = kind.suite.has_abi_leaves() && !spec.hashed;
        if self.leaf_bytes.is_some() && name != Some("binary") {
            return Err(input_error("the bytes of a leaf are given only with the binary format"));
        }
        if let Some(types) = &self.types {
            return match name {
                _ if !takes_rows => {
                    Err(input_error("types are for the rows of openzeppelin, unless they are hashed"))
                }
                None | Some("json") => Ok(Format::Table(Table {
                    types: types.parse()?,
                    is_json: name.is_some(),
                    has_header: self.header,
                    has_exact_amounts: self.exact_amounts,
                })),
                Some(other) => Err(input_error(format!("a table with types is CSV or JSON, not {other}"))),
            };
        }
        if self.header.is_some() || self.exact_amounts {
            return Err(input_error("only a table, which has types, has a header or amounts"));
        }
        let is_npy = file.and_then(Path::extension).is_some_and(|end| end.eq_ignore_ascii_case("npy"));
        Ok(match name {
            None if is_npy => Format::Npy,
            None if takes_rows => {
                return Err(input_error(format!(
                    "{} needs its columns' types, as in --types address,uint256, or for encoded rows a --format",
                    kind.name
                )));
            }
            None => Format::Plain(hashgrove::TreeScheme::from(kind).leaf_format()),
            Some("binary") => Format::Plain(LeafFormat::Binary(self.leaf_bytes.ok_or_else(|| {
                input_error(
                    "the binary format needs the bytes of a leaf: --leaf-bytes, or in a job leaf_bytes",
                )
            })?)),
            Some("hex") => Format::Plain(LeafFormat::Hex),
            Some("elements") => Format::Plain(LeafFormat::Elements),
            Some("lines") => Format::Plain(LeafFormat::Lines),
            Some("base64") => Format::Plain(LeafFormat::Base64),
            Some("json") => Format::Json,
            Some("npy") => Format::Npy,
            Some(other) => {
                return Err(input_error(format!(
                    "unknown format {other:?}; the formats are {}",
                    LEAF_FORMATS.join(", ")
                )));
            }
        })
    }
}

impl Format {
    /// The types of its columns, if it is a table's.
    pub fn types(&self) -> Option<&Types> {
        if let Self::Table(table) = self { Some(&table.types) } else { None }
    }

    /// The leaves of a tree of that `spec` in these `contents`. A mistake in them is found when the tree is built.
    pub fn leaves<'a>(&'a self, spec: Spec, contents: Contents<'a>, engine: &'a Engine) -> Leaves<'a> {
        let about = move |error: Error| error.about(contents.name());
        match (self, contents) {
            (&Self::Plain(format), Contents::File(path)) => Leaves::file(path, format),
            (&Self::Plain(format), Contents::Stdin) => Leaves::reader(io::stdin(), format),
            (&Self::Plain(format), Contents::Bytes(bytes)) => Leaves::reader(bytes, format),
            (Self::Json, _) => Leaves::fed_by(move |take| {
                let mut leaf = Vec::new();
                let take_item =
                    &mut |item: &_| json::leaf_of(spec, item, &mut leaf).and_then(|()| take(&leaf));
                json::for_each_item(files::decoded(contents.open()?), take_item).map_err(about)
            }),
            (Self::Npy, _) => {
                npy::leaves(spec, contents).unwrap_or_else(|error| Leaves::fed_by(|_| Err(error)))
            }
            (Self::Table(table), _) => Leaves::fed_by(move |take| {
                let text = files::decoded(contents.open()?);
                if !table.is_json {
                    return table::read_csv(table, text, engine.runtime(), take).map_err(about);
                }
                json::for_each_item(text, &mut |row| take(&table.types.encode_json(row)?)).map_err(about)
            }),
        }
    }
}

impl<'a> Contents<'a> {
    fn name(self) -> String {
        if let Self::File(path) = self { shown(path) } else { "the leaves".into() }
    }

    fn open(self) -> Result<Box<dyn Read + 'a>, Error> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path).map_err(|cause| read_error(path, cause))?),
            Self::Stdin => Box::new(io::stdin()),
            Self::Bytes(bytes) => Box::new(bytes),
        })
    }
}
