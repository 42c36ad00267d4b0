//! A kernel's theoretical occupancy, and what it would be if one thing about the kernel changed.

use egui::Ui;
use hashgrove_tuner::Kernel;
use hashgrove_tuner::occupancy::Multiprocessor;
use indicatif::BinaryBytes;

use crate::figure::{Chart, Figure, Lines, Look, Scale, Series};
use crate::theme::Ink;
use crate::widgets::{self, counted, percent};

/// CUDA's limits for one block, without asking for more shared memory.
pub const MAX_THREADS: u32 = 1024;
pub const MAX_REGISTERS: u32 = 255;
pub const MAX_SHARED_BYTES: u32 = 48 << 10;

pub fn shared_memory(kernel: &Kernel) -> String {
    BinaryBytes(kernel.shared_bytes.into()).to_string().replace(".00", "")
}

/// The kernel's figures, so many of them as are known and `wanted`, in type of this `size`.
pub fn show_figures(ui: &mut Ui, size: f32, kernel: &Kernel, wanted: usize) {
    let figures = [
        Some(("Threads", kernel.threads.to_string())),
        Some(("Lanes", percent(kernel.planned_lane_use))),
        Some(("Shared", shared_memory(kernel))),
        kernel.occupancy.map(|own| ("Occupancy", percent(own.share))),
        kernel.registers.map(|count| ("Registers", count.to_string())),
    ];
    let figures =
        figures.into_iter().flatten().take(wanted).map(|(name, value)| (name.into(), value, Ink::Plain));
    widgets::stats(ui, size, &Vec::from_iter(figures));
}

/// How many of the kernel's blocks fit on a `multiprocessor`, and why no more; or why that is not known.
pub fn explain(multiprocessor: Option<Multiprocessor>, kernel: &Kernel) -> String {
    let Some(multiprocessor) = multiprocessor else {
        return "wgpu reports no registers and no multiprocessors, so occupancy is not known.".into();
    };
    let Some((occupancy, registers)) = kernel.occupancy.zip(kernel.registers) else {
        return "It was not compiled, so occupancy is not known.".into();
    };
    let limits = multiprocessor.limits(kernel.threads, registers, kernel.shared_bytes).into_iter();
    let next = limits.filter(|&(_, own)| own != occupancy.limited_by).min_by_key(|limit| limit.0);
    let next = next.map_or(String::new(), |(blocks, resource)| format!("; {resource} would allow {blocks}"));
    let spills = kernel.spill_bytes.filter(|&bytes| bytes > 0);
    let spills = spills.map_or(String::new(), |bytes| format!(" It spills {bytes} bytes."));
    let blocks = counted(occupancy.blocks as usize, "block");
    format!("A multiprocessor holds {blocks}, limited by {}{next}.{spills}", occupancy.limited_by)
}

/// Against block size, registers and shared memory, if the kernel's registers are known.
pub fn curves(multiprocessor: Multiprocessor, kernel: &Kernel, source: &str) -> Option<[Figure; 3]> {
    let own = [kernel.threads, kernel.registers?, kernel.shared_bytes];
    let curve = |which: usize, name: &str, unit: &str, scale: f64, values: &mut dyn Iterator<Item = u32>| {
        let at = |value: u32| {
            let mut changed = own;
            changed[which] = value;
            let [threads, registers, shared_bytes] = changed;
            [
                f64::from(value) / scale,
                100.0 * multiprocessor.occupancy(threads, registers, shared_bytes).share,
            ]
        };
        let series = vec![
            Series::new("if only this changed", Ink::Series(1), Look::Line, values.map(at)),
            Series::new("this kernel", Ink::Plain, Look::Spots, [at(own[which])]),
        ];
        let lines =
            Lines { x: Scale::from_zero(unit), y: Scale::from_zero("occupancy, %").reaching(100.0), series };
        Figure { title: format!("Occupancy by {name}"), source: source.into(), chart: Chart::Lines(lines) }
    };
    Some([
        curve(0, "block size", "threads in a block", 1.0, &mut (32..=MAX_THREADS).step_by(32)),
        curve(1, "registers", "registers in a thread", 1.0, &mut (16..=MAX_REGISTERS)),
        curve(2, "memory", "shared memory in a block, KiB", 1024.0, &mut (0..=MAX_SHARED_BYTES).step_by(256)),
    ])
}
