//! What an engine tells a listener while it works.

/// Something that a user may like to be told. See `EngineBuilder::on_event`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// [`Backend::Auto`](crate::Backend::Auto) made a choice that it had not made before.
    #[non_exhaustive]
    Chose {
        /// What it took and why, such as `using the CPU: no NVIDIA driver was found`.
        summary: &'a str,
    },
    /// Something that may not be as the user meant, such as a tuning profile that is passed over as stale.
    #[non_exhaustive]
    Warning {
        /// What and why.
        summary: &'a str,
    },
    /// Kernels are being compiled or loaded, and tested. Compiling takes a few seconds, once for each machine.
    #[non_exhaustive]
    Preparing {
        /// How many.
        kernels: usize,
    },
    /// Part of a batch has been computed. Its results are returned only with the whole batch.
    #[non_exhaustive]
    Computed {
        /// How many more keys, signatures, leaves or proofs.
        items: usize,
    },
    /// One key or signature is taking more than a moment.
    #[non_exhaustive]
    Step {
        /// What is being done, such as `building the key's tree`.
        doing: &'a str,
        /// How much of that is done, from 0 to 1.
        fraction: f64,
        /// How long the rest will take at this pace.
        time_left: std::time::Duration,
    },
}

/// What hears of each [`Event`], from any thread.
pub type Listener = std::sync::Arc<dyn Fn(Event) + Send + Sync>;
