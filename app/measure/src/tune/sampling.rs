//! From a piece of work to samples of its rate.

use std::time::Instant;

use hashgrove_core::gpu::DeviceError;
use hashgrove_tuner::{Effort, Reading};

use super::power::{Log, Meter};

/// Repeats `run`, which leaves the device idle and says how many items it did, for as long as `effort` asks.
pub fn sample(
    effort: Effort,
    meter: Option<&Meter>,
    mut run: impl FnMut() -> Result<usize, DeviceError>,
) -> Result<Reading, String> {
    let mut take_samples = || {
        let (first_began, mut rates) = (Instant::now(), Vec::new());
        while !effort.is_met_by(&rates, first_began.elapsed().as_secs_f64()) {
            let (began, mut items) = (Instant::now(), 0);
            while items == 0 || began.elapsed().as_secs_f64() < effort.seconds {
                items += run().map_err(|error| error.to_string())?;
            }
            rates.push(items as f64 / began.elapsed().as_secs_f64());
        }
        Ok::<_, String>((rates, first_began..Instant::now()))
    };
    let (samples, log) = match meter.filter(|_| effort.seconds * effort.samples as f64 > Meter::LEAST_SECONDS)
    {
        Some(meter) => meter.log_during(take_samples),
        None => (take_samples(), Log::default()),
    };
    let (rates, during) = samples?;
    Ok(Reading { rates, watts: log.watts(&during), meter_watts: meter.and_then(Meter::watts) })
}
