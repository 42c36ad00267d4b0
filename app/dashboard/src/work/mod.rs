//! Work that a frame never waits for. Whatever hashes is this program's own command line, in a child process:
//! so the command that a screen shows is the one that runs, and a kernel that faults cannot close the window.

mod process;
mod status;
mod task;

pub use self::process::{json_lines, run_commands};
pub use self::status::{command_lines, start_or_stop};
pub use self::task::{Reporter, Task};
