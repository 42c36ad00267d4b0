//! The types of a table's columns, and its rows in Solidity's ABI encoding.

use std::str::FromStr;

use alloy_dyn_abi::{DynSolType, DynSolValue};
use hashgrove::Error;
use hashgrove_core::text::counted;
use hashgrove_io::{About, input_error};
use serde_json::Value;
use serde_json::value::RawValue;

use super::value;
use crate::fields::Fields;

/// Far above any contract's leaf. It also bounds how deeply types nest.
const MAX_TEXT_BYTES: usize = 1024;
const MAX_NESTING: usize = 32;

/// A Solidity type for each column.
#[derive(Clone, PartialEq)]
pub struct Types(Vec<DynSolType>);

impl FromStr for Types {
    type Err = Error;

    /// Takes `address,uint256`, or JavaScript's `["address", "uint256"]`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let list = serde_json::from_str::<Vec<String>>(text).map_or(text.into(), |names| names.join(","));
        if list.len() > MAX_TEXT_BYTES || list.matches(['(', '[']).count() > MAX_NESTING {
            return Err(input_error("the types are over 1,024 bytes, or have over 32 arrays and tuples"));
        }
        match DynSolType::parse(&format!("({})", list.replace(char::is_whitespace, ""))) {
            Ok(DynSolType::Tuple(columns))
                if !columns.is_empty() && !list.contains("function") && !list.contains("()") =>
            {
                Ok(Self(columns))
            }
            _ => {
                Err(input_error(format!("{list:?} is not a list of Solidity types, such as address,uint256")))
            }
        }
    }
}

impl Types {
    pub(super) fn columns(&self) -> &[DynSolType] {
        &self.0
    }

    /// The name of each, as OpenZeppelin's `leafEncoding` has it.
    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|column| column.sol_type_name().replace(",)", ")")).collect()
    }

    /// The leaf of a row of CSV, which a spreadsheet may have filled up with empty cells.
    pub(super) fn encode_cells<'a>(
        &self,
        mut cells: impl ExactSizeIterator<Item = &'a [u8]>,
    ) -> Result<Vec<u8>, Error> {
        let count = cells.len();
        let value = |((column, cell), number): ((_, &[u8]), usize)| {
            let text = str::from_utf8(cell).ok().filter(|text| !text.contains('\u{fffd}'));
            text.ok_or_else(|| input_error("it is not UTF-8; save the table as CSV UTF-8"))
                .and_then(|text| value::of_cell(column, text))
                .map_err(|error| error.about(format_args!("column {number}")))
        };
        let values = self.0.iter().zip(cells.by_ref()).zip(1..).map(value).collect::<Result<Vec<_>, _>>();
        if count < self.0.len() || cells.any(|cell| !cell.trim_ascii().is_empty()) && values.is_ok() {
            return Err(input_error(format!(
                "it has {}, and there are {}; a table has no titles, notes or other columns, and a number no commas",
                counted(count, "cell"),
                counted(self.0.len(), "type")
            )));
        }
        Ok(DynSolValue::Tuple(values?).abi_encode_params())
    }

    /// The leaf of a `row` in JSON: an array of its values, or an entry of OpenZeppelin's dump.
    pub(crate) fn encode_json(&self, row: &RawValue) -> Result<Vec<u8>, Error> {
        let values = match (row.get().as_bytes()[0], &self.0[..]) {
            (b'{', _) => {
                return Fields::of(row.get().as_bytes(), "")?.required("value", |row| self.encode_array(row));
            }
            (b'[', _) | (_, [_, _, ..]) => return self.encode_array(row),
            (_, columns) => vec![value::of_json(&columns[0], row)?],
        };
        Ok(DynSolValue::Tuple(values).abi_encode_params())
    }

    pub(crate) fn encode_array(&self, row: &RawValue) -> Result<Vec<u8>, Error> {
        Ok(DynSolValue::Tuple(value::of_json_array(self.0.iter(), Some(self.0.len()), row)?)
            .abi_encode_params())
    }

    /// The values of a `leaf` that these types have encoded, as OpenZeppelin's library takes them.
    pub(crate) fn decode(&self, leaf: &[u8]) -> Value {
        value::to_json(
            &DynSolType::Tuple(self.0.clone()).abi_decode_params(leaf).expect("these types encoded it"),
        )
    }
}
