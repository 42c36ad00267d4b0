//! `hashgrove list`.

use clap::Args;
use hashgrove::unstable::{self, Entry};
use hashgrove::{GgmScheme, SignatureScheme, StatefulScheme, TreeScheme};
use hashgrove_core::catalogue::INSECURE_TREES;
use serde_json::json;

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
        if options.all || console.json { Entry::all().collect() } else { Entry::usual().collect() };
    console.print(|printer| {
        stateless(printer)?;
        stateful(&entries, printer)?;
        trees(printer)
    })
}

fn stateless(printer: &mut Printer) -> Result<(), Stop> {
    printer.text(format_args!(
        "{:28}{:>8}{:>8}{:>11}  operations",
        "scheme", "private", "public", "signature"
    ))?;
    for scheme in SignatureScheme::all() {
        let operations = operations_of(&scheme.to_string())?;
        let (private, public, signature) =
            (scheme.private_key_len(), scheme.public_key_len(), scheme.signature_len());
        let note = if scheme.is_superseded() { "  (superseded)" } else { "" };
        printer.result(
            format_args!("{scheme:28}{private:8}{public:8}{signature:11}  {}{note}", operations.join(" ")),
            json!({
                "scheme": scheme.to_string(), "operations": operations, "seed_bytes": scheme.seed_len(),
                "private_key_bytes": private, "public_key_bytes": public, "signature_bytes": signature,
                "superseded": scheme.is_superseded(),
            }),
        )?;
    }
    printer.text("\nSizes are in bytes. The f sets sign faster; the s sets have smaller signatures, and verify faster.")
}

fn stateful(entries: &[Entry], printer: &mut Printer) -> Result<(), Stop> {
    printer.text(format_args!(
        "\n{:28}{:>8}{:>8}{:>11}  operations",
        "stateful scheme", "signs", "public", "signature"
    ))?;
    for scheme in entries.iter().filter_map(|entry| entry.name().parse::<StatefulScheme>().ok()) {
        let operations = operations_of(&scheme.to_string())?;
        let (public, signature) = (scheme.public_key_len(), scheme.signature_len());
        let signs = format!("2^{}", scheme.capacity().ilog2());
        printer.result(
            format_args!("{scheme:28}{signs:>8}{public:8}{signature:11}  {}", operations.join(" ")),
            json!({
                "scheme": scheme.to_string(), "operations": operations, "seed_bytes": scheme.seed_len(),
                "public_key_bytes": public, "signature_bytes": signature, "stateful": true,
                "signatures": unstable::whole_number(scheme.capacity()),
            }),
        )?;
    }
    printer.text(
        "\nLMS is lms-{sha256,shake}-m{32,24}-h{5,10,15,20,25}-w{1,2,4,8}. HSS has such an h and w for each of 1 to 8 levels.\n\
         `list --all` names every set of LMS, XMSS and XMSS^MT.",
    )
}

fn trees(printer: &mut Printer) -> Result<(), Stop> {
    printer.text(format_args!("\n{:28}{:>8}  {:10}operations", "tree", "digest", "leaves"))?;
    for scheme in TreeScheme::all() {
        let (operations, digest) = (operations_of(&scheme.to_string())?, scheme.digest_len());
        let leaves = if scheme.is_over_field() { "elements" } else { "bytes" };
        let note = if scheme.is_insecure() { "  (insecure)" } else { "" };
        printer.result(
            format_args!("{scheme:28}{digest:8}  {leaves:10}{}{note}", operations.join(" ")),
            json!({
                "scheme": scheme.to_string(), "operations": operations, "digest_bytes": digest, "leaves": leaves,
                "insecure": scheme.is_insecure(),
            }),
        )?;
    }
    printer.text(format_args!("\nNote that {INSECURE_TREES}."))?;

    printer.text(format_args!("\n{:28}{:>8}  operations", "GGM tree", "seed"))?;
    GgmScheme::all().try_for_each(|scheme| {
        let (operations, seed) = (operations_of(&scheme.to_string())?, scheme.seed_len());
        printer.result(
            format_args!("{scheme:28}{seed:8}  {}", operations.join(" ")),
            json!({"scheme": scheme.to_string(), "operations": operations, "seed_bytes": seed}),
        )
    })
}

fn operations_of(scheme: &str) -> Result<Vec<&'static str>, Stop> {
    Ok(unstable::find(scheme)?.operations().iter().map(|operation| operation.name()).collect())
}

fn knobs(printer: &mut Printer) -> Result<(), Stop> {
    unstable::knobs().iter().try_for_each(|knob| {
        let values: Vec<_> = knob.values.iter().map(u32::to_string).collect();
        printer.result(
            format_args!("{:17}{}\n{:17}{}", knob.name, knob.about, "", values.join(" ")),
            json!({"knob": knob.name, "about": knob.about, "values": knob.values}),
        )
    })
}
