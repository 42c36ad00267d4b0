//! The `hashgrove` command. It parses, calls the engine and prints; the work is the library's.

mod args;
mod command_line;
mod commands;
mod console;
mod inputs;
mod nats;
mod passphrase;
mod seeds;
#[cfg(feature = "gui")]
mod watched;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use hashgrove_io::{is_private_pem, signals};

use crate::command_line::{Arguments, Command, KeyCommand};
use crate::console::{Console, Stop};

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    leave_out_mesas_device_selection();
    let arguments = Arguments::try_parse().unwrap_or_else(|error| without_secrets(error).exit());
    let mut console = Console::new(arguments.global.json, arguments.global.quiet);
    if let Err(error) = signals::listen() {
        return console.finish(Err(error.into()));
    }
    #[cfg(feature = "gui")]
    watched::serve_if_asked(arguments.command.as_ref(), &console);
    let outcome = run(&arguments, &mut console);
    console.finish(outcome)
}

/// That Vulkan layer puts the desktop's GPU first. Where there is no desktop, as in a service, it prints "error: …".
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the boundary with Vulkan's loader, which only the environment can tell")]
fn leave_out_mesas_device_selection() {
    let its_inputs = ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"];
    if its_inputs.iter().all(|name| std::env::var_os(name).is_none()) {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// clap quotes the argument that it cannot take, and the text of a key starts with dashes, as an option does.
fn without_secrets(error: clap::Error) -> clap::Error {
    if !std::env::args_os().any(|argument| is_private_pem(&argument)) {
        return error;
    }
    let cause = "an argument holds a private key, which is not shown; give the path of its file";
    Arguments::command().error(clap::error::ErrorKind::InvalidValue, cause)
}

fn run(Arguments { global, command }: &Arguments, console: &mut Console) -> Result<(), Stop> {
    match command {
        None => commands::gui::run(&Default::default()),
        Some(Command::Gui(options)) => commands::gui::run(options),
        Some(Command::Doctor) => commands::doctor::run(global, console),
        Some(Command::List(options)) => commands::list::run(options, console),
        Some(Command::Keygen(options)) => commands::keygen::run(options, global, console),
        Some(Command::Sign(options)) => commands::sign::run(options, global, console),
        Some(Command::Verify(options)) => commands::verify::run(options, global, console),
        Some(Command::Key(KeyCommand::Info(options))) => commands::key_info::run(options, global, console),
        Some(Command::Key(KeyCommand::Public(options))) => commands::key_info::public(options, console),
        Some(Command::Key(KeyCommand::Split(options))) => {
            commands::key_indices::split(options, global, console)
        }
        Some(Command::Key(KeyCommand::Skip(options))) => {
            commands::key_indices::skip(options, global, console)
        }
        Some(Command::Tree(command)) => commands::tree::run(command, global, console),
        Some(Command::Ggm(command)) => commands::ggm::run(command, global, console),
        Some(Command::Batch(options)) => commands::batch::run(options, global, console),
        Some(Command::Worker(options)) => commands::worker::run(options, global, console),
        Some(Command::Bench(options)) => commands::bench::run(options, global, console),
        Some(Command::Tune(options)) => commands::tune::run(options, global, console),
        Some(Command::Profiles(command)) => commands::profiles::run(command, console),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "hashgrove", &mut script);
            console.write_bytes(&script)
        }
    }
}
