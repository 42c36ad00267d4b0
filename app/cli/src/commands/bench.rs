//! `hashgrove bench`.

use std::sync::Arc;

use clap::{Args, ValueHint};
use hashgrove::Error;
use hashgrove_core::catalogue::{Entry, primitives_of};
use hashgrove_core::job::Operation;
use hashgrove_core::text::rate;
use hashgrove_io::input_error;
use hashgrove_measure::bench::{Bench, PRIMITIVE, Workload};
use hashgrove_measure::tune::{Request, Vary};
use hashgrove_protocol::Measurement;
use indicatif::{DecimalBytes, HumanCount};
use serde_json::json;

use crate::args::{ANY_SCHEME, Global, Named, OPERATION};
use crate::console::{Console, Printer, Stop};

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove bench slh-dsa-sha2-128f                      # keygen, sign and verify
  hashgrove bench --op sign                              # every scheme
  hashgrove bench slh-dsa-sha2-128f --op sign --size 1   # latency
  hashgrove bench ssz --size 16777216 --by-kernel        # a tree, with its time by level
  hashgrove bench poseidon2-babybear --leaf-elements 256 # a wide trace
  hashgrove bench slh-dsa-sha2-128f --check sample       # to compare with programs that check nothing
  hashgrove bench --op primitive                         # the ceilings themselves
  hashgrove bench slh-dsa-sha2-128f --ablate             # each method's speed-up

Rates are items a second: from host memory to host memory with the check that is shown, then resident on the
device without copies or checks, then the ceiling if every hash call ran at its register-only rate.")]
pub struct Options {
    /// The schemes [default: all, and of the stateful ones a quick one of each family]
    #[arg(value_name = "SCHEME", value_parser = ANY_SCHEME, hide_possible_values = true)]
    schemes: Vec<Entry>,
    /// The operations [default: those of keygen,sign,verify,root,expand that a scheme has]
    #[arg(long = "op", value_name = "OP", value_delimiter = ',')]
    #[arg(value_parser = Named(operation_names, parse_operation))]
    operations: Vec<Chosen>,
    /// Items in a batch or leaves in a tree, or several such sizes [default: about half a second's worth]
    #[arg(long = "size", value_name = "N", value_delimiter = ',', value_hint = ValueHint::Other)]
    sizes: Vec<usize>,
    /// Measure sizes from 1 up to that one, each four times the last
    #[arg(long, conflicts_with = "ablate")]
    sweep: bool,
    /// The length of each message [default: 32]
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    message_bytes: Option<usize>,
    /// The elements in each leaf of a field tree [default: 8]
    #[arg(long, value_name = "N", requires = "schemes", value_hint = ValueHint::Other)]
    leaf_elements: Option<usize>,
    /// Split a GPU's time by kernel and by copy
    #[arg(long)]
    by_kernel: bool,
    /// Start from the naive kernels, and turn on each method in turn to show its speed-up [default op: sign, root or expand]
    #[arg(long, requires = "schemes", conflicts_with_all = ["by_kernel", "message_bytes", "leaf_elements"])]
    ablate: bool,
}

impl Options {
    fn sizes(&self) -> impl Iterator<Item = Option<usize>> {
        self.sizes.iter().copied().map(Some).chain(self.sizes.is_empty().then_some(None))
    }
}

#[derive(Clone, Copy)]
enum Chosen {
    Primitive,
    Operation(Operation),
}

fn operation_names() -> Vec<String> {
    OPERATION.0().into_iter().chain([PRIMITIVE.into()]).collect()
}

fn parse_operation(name: &str) -> Result<Chosen, Error> {
    let chosen =
        OPERATION.1(name).ok().map(Chosen::Operation).or((name == PRIMITIVE).then_some(Chosen::Primitive));
    chosen.ok_or_else(|| input_error(format!("the operations are {}", operation_names().join(", "))))
}

pub fn run(options: &Options, global: &Global, console: &mut Console) -> Result<(), Stop> {
    if options.ablate {
        return ablate(options, global, console);
    }
    let mut bench = Bench::new(global.runtime(Some(Arc::new(console.listener())))?);
    let usual = Operation::USUAL.map(Chosen::Operation);
    let chosen = if options.operations.is_empty() { &usual } else { &options.operations[..] };
    let schemes = if options.schemes.is_empty() { Entry::usual().collect() } else { options.schemes.clone() };
    if let Some(tree) = options.message_bytes.and(options.schemes.iter().find(|own| !own.signs())) {
        return Err(input_error(format!("{} has no messages", tree.name())).into());
    }
    let mut table = Table::default();

    if chosen.iter().any(|chosen| matches!(chosen, Chosen::Primitive)) {
        let primitives = primitives_of(schemes.iter().copied());
        console.start_progress("measuring the ceilings", Some(primitives.len() + 1));
        for primitive in primitives {
            let measurement = bench.primitive(primitive)?;
            console.advance(primitive.name);
            console.print(|printer| table.row(&measurement, printer))?;
        }
        if let Some(measurement) = bench.memory()? {
            console.print(|printer| table.row(&measurement, printer))?;
        }
    }
    for scheme in schemes {
        for &chosen in chosen {
            let Chosen::Operation(operation) = chosen else { continue };
            // Where both were named, the engine refuses a pair that does not exist.
            if !scheme.operations().contains(&operation)
                && (options.schemes.is_empty() || options.operations.is_empty())
            {
                continue;
            }
            for size in options.sizes() {
                console
                    .start_progress(format_args!("measuring {} {}", scheme.name(), operation.name()), None);
                let (message_bytes, by_kernel) = (options.message_bytes.unwrap_or(32), options.by_kernel);
                let workload = Workload {
                    scheme,
                    operation,
                    size,
                    message_bytes,
                    leaf_elements: options.leaf_elements,
                    by_kernel,
                };
                let sizes = if options.sweep {
                    bench.sweep(workload)?.into_iter().map(Some).collect()
                } else {
                    vec![size]
                };
                for size in sizes {
                    let measurement = bench.measure(Workload { size, ..workload })?;
                    console.print(|printer| table.row(&measurement, printer))?;
                }
            }
        }
    }
    Ok(())
}

fn ablate(options: &Options, global: &Global, console: &mut Console) -> Result<(), Stop> {
    let runtime = global.runtime(None)?;
    for &scheme in &options.schemes {
        let usual = [Chosen::Operation(scheme.operations()[0])];
        for &chosen in if options.operations.is_empty() { &usual } else { &options.operations[..] } {
            let Chosen::Operation(operation) = chosen else {
                return Err(input_error("a primitive has no methods to ablate").into());
            };
            for size in options.sizes() {
                let request = Request { scheme, operation, size, vary: Vary::All, from_present: false };
                super::ablate::run(&runtime, &request, console)?;
            }
        }
    }
    Ok(())
}

#[derive(Default)]
struct Table {
    has_heading: bool,
}

impl Table {
    fn row(&mut self, measurement: &Measurement, printer: &mut Printer) -> Result<(), Stop> {
        let Measurement { scheme, op, device, size, check, per_second, ceiling_per_second, kernels, .. } =
            measurement;
        let columns = |[scheme, op, size, rate, resident, ceiling, share, check]: [&str; 8]| {
            format!("{scheme:28}{op:13}{size:>10}{rate:>12}{resident:>10}{ceiling:>10}{share:>8}  {check}")
                .trim_end()
                .to_owned()
        };
        if !std::mem::replace(&mut self.has_heading, true) {
            printer.text(format_args!("{device}\n"))?;
            printer.text(columns([
                "scheme",
                "op",
                "size",
                "per second",
                "resident",
                "ceiling",
                "% peak",
                "check",
            ]))?;
        }
        let mut text = if *op == PRIMITIVE {
            columns([scheme, op, "", &rate(*per_second), "", "", "", check])
        } else {
            let [own, resident, ceiling] =
                [*per_second, measurement.resident_per_second, *ceiling_per_second].map(rate);
            let share = format!("{:.0}%", 100.0 * per_second / ceiling_per_second);
            columns([
                scheme,
                op,
                &HumanCount(*size as u64).to_string(),
                &own,
                &resident,
                &ceiling,
                &share,
                check,
            ])
        };
        if *size == 1 && *op != PRIMITIVE {
            text += &format!("  {:.3} ms", 1000.0 / per_second);
        }
        let total: f64 = kernels.iter().map(|kernel| kernel.seconds).sum();
        for kernel in kernels {
            let (milliseconds, share) = (1000.0 * kernel.seconds, 100.0 * kernel.seconds / total);
            let registers = kernel.registers.map_or(String::new(), |count| format!("{count:5} registers"));
            text += &format!(
                "\n  {:26}{:>12}{milliseconds:10.3} ms{share:6.1}%{registers}",
                kernel.name,
                format!("launched {}×", kernel.launches)
            );
        }
        for copy in &measurement.copies {
            let (bytes, milliseconds) = (DecimalBytes(copy.bytes as u64).to_string(), 1000.0 * copy.seconds);
            text += &format!("\n  {:26}{bytes:>12}{milliseconds:10.3} ms", copy.name);
        }
        for level in &measurement.levels {
            text += &format!("\n  {:38}{:10.3} ms for the whole tree", level.name(), 1000.0 * level.seconds);
        }
        printer.result(text, json!(measurement))
    }
}
