//! `hashgrove list`.

use clap::Args;
use hashgrove_batch::whole_number;
use hashgrove_core::catalogue::{Entry, INSECURE_TREES, KNOBS};
use hashgrove_core::family::Fact;
use serde_json::{Value, json};

use crate::console::{Console, Printer, Stop};

#[derive(Args)]
#[command(after_help = "Examples:\n  hashgrove list\n  hashgrove list --knobs")]
pub struct Options {
    /// List the kernels' knobs instead
    #[arg(long)]
    knobs: bool,
    /// List every set of LMS, XMSS and XMSS^MT, as --json does
    #[arg(long, conflicts_with = "knobs")]
    all: bool,
}

pub fn run(options: &Options, console: &mut Console) -> Result<(), Stop> {
    if options.knobs {
        return console.print(knobs);
    }
    let entries: Vec<_> =
        if options.all || console.json { Entry::all().collect() } else { Entry::listed().collect() };
    let mut families: Vec<Vec<Entry>> = Vec::new();
    for entry in entries {
        match families.iter_mut().find(|members| members[0].family().noun == entry.family().noun) {
            Some(members) => members.push(entry),
            None => families.push(vec![entry]),
        }
    }
    console.print(|printer| {
        for (index, members) in families.iter().enumerate() {
            if index > 0 {
                printer.text("")?;
            }
            family(members, printer)?;
        }
        Ok(())
    })
}

/// A column of the table, for the schemes that have its fact.
struct Column {
    fact: &'static str,
    heading: &'static str,
    width: usize,
}

const COLUMNS: [Column; 6] = [
    Column { fact: "signatures", heading: "signs", width: 8 },
    Column { fact: "private_key_bytes", heading: "private", width: 8 },
    Column { fact: "public_key_bytes", heading: "public", width: 8 },
    Column { fact: "signature_bytes", heading: "signature", width: 11 },
    Column { fact: "digest_bytes", heading: "digest", width: 8 },
    Column { fact: "leaves", heading: "leaves", width: 10 },
];
/// Shown only where a scheme has no other size.
const SEED: Column = Column { fact: "seed_bytes", heading: "seed", width: 8 };
/// The flags that are noted at the end of a row.
const CAUTIONS: [&str; 2] = ["superseded", "insecure"];

/// Prints the table of one family's `members`.
fn family(members: &[Entry], printer: &mut Printer) -> Result<(), Stop> {
    let info = members[0].family();
    let mut columns = Vec::from_iter(COLUMNS.iter().filter(|column| fact(members[0], column.fact).is_some()));
    if columns.is_empty() {
        columns.push(&SEED);
    }
    let headings: String = columns.iter().map(|own| format!("{:>1$}", own.heading, own.width)).collect();
    printer.text(format_args!("{:28}{headings}  operations", info.noun))?;

    for &entry in members {
        let operations = Vec::from_iter(entry.operations().iter().map(|operation| operation.name()));
        let mut row = format!("{:28}", entry.name());
        for column in &columns {
            row += &format!("{:>1$}", fact(entry, column.fact).map_or(String::new(), in_words), column.width);
        }
        row += &format!("  {}", operations.join(" "));
        for caution in CAUTIONS.into_iter().filter(|caution| fact(entry, caution) == Some(Fact::Flag(true))) {
            row += &format!("  ({caution})");
        }
        let mut json = json!({"scheme": entry.name(), "operations": operations});
        for (name, value) in entry.facts() {
            json[name] = as_json(value);
        }
        printer.result(row, json)?;
    }
    if !info.footnote.is_empty() {
        printer.text(format_args!("\n{}", info.footnote))?;
    }
    if members.iter().any(|entry| entry.is_insecure()) {
        printer.text(format_args!("\nNote that {INSECURE_TREES}."))?;
    }
    Ok(())
}

fn fact(entry: Entry, name: &str) -> Option<Fact> {
    entry.facts().into_iter().find(|(own, _)| *own == name).map(|(_, value)| value)
}

fn in_words(fact: Fact) -> String {
    match fact {
        Fact::Bytes(bytes) => bytes.to_string(),
        Fact::Count(count) => format!("2^{}", count.ilog2()),
        Fact::Flag(flag) => flag.to_string(),
        Fact::Word(word) => word.into(),
    }
}

fn as_json(fact: Fact) -> Value {
    match fact {
        Fact::Bytes(bytes) => bytes.into(),
        Fact::Count(count) => whole_number(count),
        Fact::Flag(flag) => flag.into(),
        Fact::Word(word) => word.into(),
    }
}

fn knobs(printer: &mut Printer) -> Result<(), Stop> {
    let width = KNOBS.iter().map(|knob| knob.name.len() + 2).max().unwrap_or(0);
    KNOBS.iter().try_for_each(|knob| {
        let values: Vec<_> = knob.values.iter().map(u32::to_string).collect();
        printer.result(
            format_args!("{:width$}{}\n{:width$}{}", knob.name, knob.about, "", values.join(" ")),
            json!({"knob": knob.name, "about": knob.about, "values": knob.values}),
        )
    })
}
