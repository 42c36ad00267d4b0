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
}

/// What hears of each [`Event`], from any thread.
pub type Listener = std::sync::Arc<dyn Fn(Event) + Send + Sync>;
