//! The signals that end a command. None leaves a temporary file behind.

use std::sync::{Mutex, PoisonError};

use crate::files::temporary;
use crate::{Error, device_error};

/// A request to stop that a command may act on in its own time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    /// SIGINT, or Ctrl-C.
    Interrupt = 2,
    /// SIGTERM.
    Terminate = 15,
}

impl Signal {
    /// The exit status that a shell reports for a process that this signal ended.
    pub fn exit_status(self) -> u8 {
        128 + self as u8
    }

    /// Ends the process from any thread, as if by this signal.
    pub fn exit(self) -> ! {
        temporary::remove_all();
        std::process::exit(self.exit_status().into())
    }
}

/// A command's own way of stopping.
struct Graceful {
    signals: &'static [Signal],
    /// `None` once it has been called.
    stop: Option<Box<dyn FnOnce(Signal) + Send>>,
}

static GRACEFUL: Mutex<Graceful> = Mutex::new(Graceful { signals: &[], stop: None });

/// From now on, a signal that ends the process first deletes its temporary files.
pub fn listen() -> Result<(), Error> {
    platform::listen().map_err(cannot_listen)
}

/// The first of these `signals` calls `stop` and leaves the process running. A second ends it.
pub fn stop_gracefully_on(
    signals: &'static [Signal],
    stop: impl FnOnce(Signal) + Send + 'static,
) -> Result<(), Error> {
    *GRACEFUL.lock().unwrap_or_else(PoisonError::into_inner) =
        Graceful { signals, stop: Some(Box::new(stop)) };
    signals.iter().try_for_each(|&signal| platform::catch(signal)).map_err(cannot_listen)
}

/// Says whether the command has taken `signal` on itself.
fn offer_to_command(signal: Signal) -> bool {
    let mut graceful = GRACEFUL.lock().unwrap_or_else(PoisonError::into_inner);
    if !graceful.signals.contains(&signal) {
        return false;
    }
    match graceful.stop.take() {
        Some(stop) => stop(signal),
        None => signal.exit(),
    }
    true
}

fn cannot_listen(cause: std::io::Error) -> Error {
    device_error(format!("cannot listen for signals: {cause}"))
}

#[cfg(unix)]
mod platform {
    use std::ffi::c_int;
    use std::io;
    use std::sync::OnceLock;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
    use signal_hook::iterator::{Handle, Signals};

    use super::{Signal, offer_to_command, temporary};

    static LISTENER: OnceLock<Handle> = OnceLock::new();

    pub fn listen() -> io::Result<()> {
        // `nohup` and a shell's background jobs rely on an ignored signal staying so.
        let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ];
        let mut signals = Signals::new(fatal.into_iter().filter(|&number| !is_ignored(number)))?;
        _ = LISTENER.set(signals.handle());
        std::thread::Builder::new().spawn(move || signals.forever().for_each(handle)).map(drop)
    }

    /// Hears `signal` even if the process was started with it ignored.
    pub fn catch(signal: Signal) -> io::Result<()> {
        LISTENER.get().map_or(Ok(()), |listener| listener.add_signal(signal as c_int))
    }

    fn handle(number: c_int) {
        let is_handled = match number {
            SIGINT => offer_to_command(Signal::Interrupt),
            SIGTERM => offer_to_command(Signal::Terminate),
            // The write that passed the limit on file sizes fails, and is reported as on a full disk.
            SIGXFSZ => true,
            _ => false,
        };
        if !is_handled {
            temporary::remove_all();
            _ = signal_hook::low_level::emulate_default_handler(number);
        }
    }

    #[expect(unsafe_code, reason = "only the C library tells what a signal's action is")]
    fn is_ignored(number: c_int) -> bool {
        // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only fills that in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(number, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::io;

    use super::{Signal, offer_to_command};

    pub fn listen() -> io::Result<()> {
        let handle = || {
            if !offer_to_command(Signal::Interrupt) {
                Signal::Interrupt.exit();
            }
        };
        ctrlc::set_handler(handle).map_err(io::Error::other)
    }

    /// The one handler hears every console event.
    pub fn catch(_: Signal) -> io::Result<()> {
        Ok(())
    }
}
