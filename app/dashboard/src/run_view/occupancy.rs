//! A kernel's theoretical occupancy, and what it would be if one thing about the kernel changed.

use hashgrove_tuner::Kernel;

use super::Moment;
use crate::figure::{Chart, Figure, Lines, Look, Scale, Series};
use crate::theme::Ink;
use crate::widgets::counted;

/// CUDA's limits for one block, without asking for more shared memory.
const MAX_THREADS: u32 = 1024;
const MAX_REGISTERS: u32 = 255;
const MAX_SHARED_BYTES: u32 = 48 << 10;

pub fn explain(moment: &Moment, kernel: &Kernel) -> String {
    const LANES: &str = "Lanes at work are computed from the plan, not measured.";
    let Some(multiprocessor) = moment.header.workload.multiprocessor else {
        return format!("This backend reports no registers, so occupancy is not known. {LANES}");
    };
    let Some((occupancy, registers)) = kernel.occupancy.zip(kernel.registers) else {
        return format!("It was not compiled, so occupancy is not known. {LANES}");
    };
    let limits = multiprocessor.limits(kernel.threads, registers, kernel.shared_bytes).into_iter();
    let next = limits.filter(|&(_, own)| own != occupancy.limited_by).min_by_key(|limit| limit.0);
    let next = next.map_or(String::new(), |(blocks, resource)| format!("; {resource} would allow {blocks}"));
    let spills = kernel
        .spill_bytes
        .filter(|&bytes| bytes > 0)
        .map_or(String::new(), |bytes| format!(" It spills {bytes} bytes."));
    let blocks = counted(occupancy.blocks as usize, "block");
    format!("Limited by {} to {blocks} on a multiprocessor{next}.{spills} {LANES}", occupancy.limited_by)
}

/// Against block size, registers and shared memory, where the backend reports what they need.
pub fn curves(moment: &Moment, kernel: &Kernel) -> Option<[Figure; 3]> {
    let multiprocessor = moment.header.workload.multiprocessor?;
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
            Series::new("this cell", Ink::Plain, Look::Spots, [at(own[which])]),
        ];
        let lines =
            Lines { x: Scale::from_zero(unit), y: Scale::from_zero("occupancy, %").reaching(100.0), series };
        moment.figure(format!("Occupancy by {name}"), Chart::Lines(lines))
    };
    Some([
        curve(0, "block size", "threads in a block", 1.0, &mut (32..=MAX_THREADS).step_by(32)),
        curve(1, "registers", "registers in a thread", 1.0, &mut (16..=MAX_REGISTERS)),
        curve(2, "memory", "shared memory in a block, KiB", 1024.0, &mut (0..=MAX_SHARED_BYTES).step_by(256)),
    ])
}
