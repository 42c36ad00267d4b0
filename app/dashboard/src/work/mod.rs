//! Work that a frame never waits for. Whatever hashes is this program's own command line, in a child process:
//! so the command that a screen shows is the one that runs, and a kernel that faults cannot close the window.

mod command;
mod process;
mod status;
mod task;

pub use self::command::{CommandLine, Program};
pub use self::process::{Progress, WATCHED, json_lines};
pub use self::status::{command_lines, start_or_stop};
pub use self::task::{Reporter, Task};
