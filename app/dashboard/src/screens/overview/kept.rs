//! The user's own figures, from one launch to the next.

use egui::Context;
use hashgrove_protocol::Measurement;
use serde::{Deserialize, Serialize};

use crate::host;

const NAME: &str = "measurements.json";
const FORMAT: &str = "hashgrove measurements";
const VERSION: u64 = 1;

#[derive(Default)]
pub struct Kept {
    /// The latest figure for each scheme, operation and backend.
    pub measurements: Vec<Measurement>,
    /// Why they are not kept, if they are not.
    pub problem: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct File<T> {
    format: String,
    version: u64,
    measurements: T,
}

impl Kept {
    pub fn recall(context: &Context) -> Self {
        match read(context) {
            Ok(measurements) => Self { measurements, problem: None },
            Err(cause) => Self {
                problem: Some(format!("Your earlier figures are not shown: {cause}")),
                ..Self::default()
            },
        }
    }

    /// Takes these `new` figures in place of earlier ones. A file that cannot be read is left as it is.
    pub fn add(&mut self, context: &Context, new: Vec<Measurement>) {
        if new.is_empty() {
            return;
        }
        // Another window may have added to the file.
        let stored = read(context);
        for measurement in stored.iter().flatten().filter(|_| self.problem.is_none()).cloned().chain(new) {
            let row = |own: &Measurement| [own.scheme.clone(), own.op.clone(), own.backend.clone()];
            self.measurements.retain(|own| row(own) != row(&measurement));
            self.measurements.push(measurement);
        }
        let file = File { format: FORMAT.into(), version: VERSION, measurements: &self.measurements };
        let text = serde_json::to_vec(&file).expect("it has only text for keys");
        let kept = stored.and_then(|_| host::of(context).keep(NAME, &text));
        self.problem = kept.err().map(|cause| format!("Your figures are not kept: {cause}"));
    }
}

fn read(context: &Context) -> Result<Vec<Measurement>, String> {
    let Some(bytes) = host::of(context).recall(NAME)? else { return Ok(Vec::new()) };
    let corrupt = |cause| format!("{NAME} is corrupt ({cause}); delete it to start afresh");
    // A later version may differ in everything else.
    let file: File<Option<serde_json::Value>> = serde_json::from_slice(&bytes).map_err(corrupt)?;
    match file.version {
        _ if file.format != FORMAT => Err(format!("{NAME} is some other file")),
        ..=VERSION => serde_json::from_value(file.measurements.unwrap_or_default()).map_err(corrupt),
        version => Err(format!("{NAME} is of version {version}, and this hashgrove reads version {VERSION}")),
    }
}
