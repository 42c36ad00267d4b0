//! A table in CSV, as spreadsheets and people write it.

use std::io::Read;

use alloy_dyn_abi::DynSolType;
use csv::{ByteRecord, Reader, ReaderBuilder};
use hashgrove::Error;
use hashgrove_core::job::Executor;
use hashgrove_io::{About, input_error};
use hashgrove_runtime::Runtime;

use super::Table;
use super::value::{bare, is_nested};

/// Thirty million rows of an address and an amount. The tree is in memory too.
const MAX_BYTES: u64 = 2 << 30;
const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b' '];
/// The rows that are read while the last are encoded, and those that a thread encodes at a time.
const ROWS_AT_ONCE: usize = 16_384;
const GRAIN: usize = 256;
/// The most significant digits that a spreadsheet keeps of a number.
const SPREADSHEET_DIGITS: usize = 15;

/// Hands `take` the leaf of each row.
pub fn read_csv(
    table: &Table,
    text: impl Read,
    runtime: &Runtime,
    take: &mut dyn FnMut(&[u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut whole = Vec::new();
    if text.take(MAX_BYTES + 1).read_to_end(&mut whole).map_err(input_error)? as u64 > MAX_BYTES {
        return Err(input_error("it is over 2 GiB, too large for a table"));
    } else if whole.starts_with(b"PK\x03\x04") {
        return Err(input_error("it is a workbook; save its sheet as CSV"));
    } else if whole.trim_ascii_start().starts_with(b"{")
        || whole.trim_ascii_start().starts_with(b"[") && !is_nested(&table.types.columns()[0])
    {
        return Err(input_error("it looks like JSON; give --format json"));
    }
    let mut rows = Rows::new(table, &whole);
    let at_line = |row: &ByteRecord, error: Error| error.about(format_args!("line {}", line_of(&whole, row)));
    let (mut batch, mut next) = (rows.read(Vec::new()), Vec::new());
    if let Some(first) = batch.first()
        && table.has_header.map_or_else(|| is_header(table, first), Ok)?
    {
        batch.remove(0);
    }

    let mut amounts = vec![Amounts::default(); table.types.columns().len()];
    while !batch.is_empty() {
        let workers = runtime.workers();
        let encode =
            || workers.map_short(batch.len(), GRAIN, |at| table.types.encode_cells(batch[at].iter()));
        let leaves;
        (leaves, next) = workers.beside(encode, || rows.read(next));
        for (row, leaf) in batch.iter().zip(leaves) {
            take(&leaf.map_err(|error| at_line(row, error))?)?;
            for ((column, cell), amounts) in table.types.columns().iter().zip(row).zip(&mut amounts) {
                if matches!(column, DynSolType::Uint(_) | DynSolType::Int(_)) {
                    amounts.note(cell, row);
                }
            }
        }
        std::mem::swap(&mut batch, &mut next);
    }
    match amounts.iter().zip(1..).find_map(|(own, column)| Some((own.rounded_row()?, column))) {
        Some((row, column)) if !table.has_exact_amounts => Err(at_line(
            row,
            input_error(format!(
                "column {column}: the amount seems rounded: a spreadsheet keeps 15 digits, and makes the rest zeros. Export \
             the column as text, or if it is meant so, give --exact-amounts"
            )),
        )),
        _ => Ok(()),
    }
}

/// The rows that are not blank.
struct Rows<'a>(Reader<&'a [u8]>);

impl<'a> Rows<'a> {
    /// Takes the delimiter that Excel's first line names, or else the first under which a row has the table's types.
    fn new(table: &Table, text: &'a [u8]) -> Self {
        let with = |delimiter| {
            Self(
                ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text),
            )
        };
        if let [b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] = text {
            let mut rows = with(*delimiter);
            rows.read_row(&mut ByteRecord::new());
            return rows;
        }
        let columns = table.types.columns().len();
        // The second row, where there is one, is no header.
        let sample = |&delimiter: &u8| {
            let (mut rows, mut first, mut second) = (with(delimiter), ByteRecord::new(), ByteRecord::new());
            rows.read_row(&mut first);
            if rows.read_row(&mut second) { second } else { first }
        };
        let candidates = || DELIMITERS.iter().filter(|_| columns > 1);
        let fitting =
            candidates().find(|delimiter| table.types.encode_cells(sample(delimiter).iter()).is_ok());
        with(
            *fitting
                .or_else(|| candidates().find(|delimiter| sample(delimiter).len() >= columns))
                .unwrap_or(&b','),
        )
    }

    fn read_row(&mut self, row: &mut ByteRecord) -> bool {
        while self.0.read_byte_record(row).expect("any bytes in memory are CSV") {
            if !row.as_slice().trim_ascii().is_empty() {
                return true;
            }
        }
        false
    }

    /// The next rows, in the memory of `spare` ones.
    fn read(&mut self, mut spare: Vec<ByteRecord>) -> Vec<ByteRecord> {
        let mut count = 0;
        while count < ROWS_AT_ONCE {
            spare.resize_with(spare.len().max(count + 1), ByteRecord::new);
            if !self.read_row(&mut spare[count]) {
                break;
            }
            count += 1;
        }
        spare.truncate(count);
        spare
    }
}

/// The line on which `row` starts. The library counts no CR, and places a row before the line ends that precede it.
fn line_of(text: &[u8], row: &ByteRecord) -> usize {
    let after_last = row.position().map_or(0, |position| position.byte() as usize);
    let start = after_last + text[after_last..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
    1 + (0..start)
        .filter(|&at| text[at] == b'\n' || text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'))
        .count()
}

/// A header has only titles. A row with anything like a value is data, so that a mistake in it is refused and not skipped.
fn is_header(table: &Table, row: &ByteRecord) -> Result<bool, Error> {
    let mut telling =
        table.types.columns().iter().zip(row).filter(|(column, _)| **column != DynSolType::String).peekable();
    if telling.peek().is_none() {
        return Err(input_error(
            "its first row may be a header or strings; give --header true or --header false",
        ));
    }
    Ok(telling.all(|(_, cell)| {
        let cell = String::from_utf8_lossy(cell).to_lowercase();
        let cell = bare(&cell);
        let is_like_value = cell.contains("0x")
            || cell.ends_with(".eth")
            || matches!(cell, "true" | "false")
            || cell.bytes().filter(u8::is_ascii_digit).count() > 4
            || cell.bytes().all(|byte| byte.is_ascii_hexdigit()) && cell.len() > 1;
        cell.starts_with(char::is_alphabetic) && !is_like_value
    }))
}

/// Whether a column of numbers has been through a spreadsheet. One that ends in zeros proves nothing among exact ones.
#[derive(Clone, Default)]
struct Amounts {
    first_suspect: Option<ByteRecord>,
    has_longer_digits: bool,
}

impl Amounts {
    fn note(&mut self, cell: &[u8], row: &ByteRecord) {
        if self.has_longer_digits || cell.len() <= SPREADSHEET_DIGITS {
            return;
        }
        let number = bare(str::from_utf8(cell).unwrap_or_default()).trim_start_matches(['-', '0']);
        let significant = if number.starts_with('x') { 0 } else { number.trim_end_matches('0').len() };
        self.has_longer_digits = significant > SPREADSHEET_DIGITS;
        // One rounded number in ten has a zero as its last digit too.
        if number.len() > SPREADSHEET_DIGITS && significant >= SPREADSHEET_DIGITS - 1 {
            self.first_suspect.get_or_insert_with(|| row.clone());
        }
    }

    fn rounded_row(&self) -> Option<&ByteRecord> {
        self.first_suspect.as_ref().filter(|_| !self.has_longer_digits)
    }
}
