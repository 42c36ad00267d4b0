//! Brings `assets/registers.json` up to date. It needs NVRTC, and no GPU.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;

use clap::Parser;
use hashgrove_core::catalogue::Entry;
use hashgrove_core::gpu::Kernel;
use hashgrove_cuda::Nvrtc;
use hashgrove_model::registers::{Counts, SHIPPED, USUAL_ARCHITECTURE, key};
use hashgrove_model::{CARDS, Card, Model};
use rayon::prelude::*;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/registers.json");

#[derive(Parser)]
struct Options {
    /// The architectures to count for
    #[arg(default_value = USUAL_ARCHITECTURE)]
    architectures: Vec<String>,
    /// Count every kernel again, as is needed when their source has changed
    #[arg(long)]
    all: bool,
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let (options, nvrtc, mut table) = (Options::parse(), Nvrtc::load()?, SHIPPED.clone());
    let compiler = format!("NVRTC {}", nvrtc.version);
    if table.compiler != compiler {
        (table.compiler, table.architectures) = (compiler, BTreeMap::new());
    }
    for architecture in options.architectures {
        let card = CARDS
            .iter()
            .find(|card| card.architecture == architecture)
            .ok_or("no card has that architecture")?;
        let number = architecture.trim_start_matches("sm_").parse()?;
        let count = |(key, kernel): (String, Kernel)| -> Result<_, Box<dyn Error + Send + Sync>> {
            if let Some(counts) = table.counts(&kernel, &architecture).filter(|_| !options.all) {
                return Ok((key, counts));
            }
            let report = nvrtc.report(&kernel, number)?;
            let (registers, spill_bytes) =
                report.registers.zip(report.spill_bytes).ok_or("the assembler was silent")?;
            eprintln!("{architecture} {key}: {registers} registers");
            Ok((key, Counts { registers, shared_bytes: kernel.shared_bytes, spill_bytes }))
        };
        let counts = default_kernels(card).into_par_iter().map(count).collect::<Result<_, _>>()?;
        table.architectures.insert(architecture, counts);
    }
    // A line to a kernel.
    Ok(std::fs::write(FILE, serde_json::to_string(&table)?.replace("},\"", "},\n\"") + "\n")?)
}

fn default_kernels(card: &Card) -> HashMap<String, Kernel> {
    let models = Entry::all()
        .flat_map(|scheme| scheme.operations().iter().map(move |&own| Model::on_card(scheme, own, card)));
    models.flat_map(|model| model.default_kernels()).map(|own| (key(&own.source), own.source)).collect()
}
