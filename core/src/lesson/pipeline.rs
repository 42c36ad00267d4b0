//! When each chunk of a job is in each stage, if a stage takes one chunk at a time.

use std::ops::Range;

/// For each chunk, its time in each stage. `seconds` has what each stage takes for the whole job.
pub fn schedule<const STAGES: usize>(seconds: [f64; STAGES], chunks: usize) -> Vec<[Range<f64>; STAGES]> {
    let mut free_from = [0.0_f64; STAGES];
    let next_chunk = |_| {
        let mut ready = 0.0;
        std::array::from_fn(|stage| {
            let start = free_from[stage].max(ready);
            ready = start + seconds[stage] / chunks as f64;
            free_from[stage] = ready;
            start..ready
        })
    };
    (0..chunks).map(next_chunk).collect()
}

/// When the last of so many `chunks` leaves the last stage.
pub fn total<const STAGES: usize>(seconds: [f64; STAGES], chunks: usize) -> f64 {
    schedule(seconds, chunks).last().map_or(0.0, |times| times[STAGES - 1].end)
}

/// The number of items from which a GPU that takes `start` seconds to start ends before a CPU, if it ever does.
pub fn crossover(start: f64, gpu_per_second: f64, cpu_per_second: f64) -> Option<f64> {
    let saved_on_each = 1.0 / cpu_per_second - 1.0 / gpu_per_second;
    (saved_on_each > 0.0).then(|| start / saved_on_each)
}
