//! What a command does besides, when the dashboard runs it.

use std::io::{self, Write};
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{env, thread};

use hashgrove_io::signals::Signal;
use hashgrove_protocol::{Progress, WATCHED};
use serde_json::json;

use crate::command_line::Command;
use crate::commands::tune;
use crate::console::Console;

pub fn serve_if_asked(command: Option<&Command>, console: &Console) {
    // The tuner's own child has another use for its standard input.
    if env::var_os(WATCHED).is_none() || env::var_os(tune::IS_CHILD).is_some() {
        return;
    }
    let is_tuning = matches!(command, Some(Command::Tune(_)));
    thread::spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        if !is_tuning {
            Signal::Interrupt.exit();
        }
        tune::STOP.store(true, Ordering::Relaxed);
    });

    let (bar, mut told) = (console.bar(), Progress::default());
    thread::spawn(move || {
        loop {
            thread::sleep(Duration::from_millis(100));
            let (done, total) = (bar.position(), bar.length().unwrap_or(0));
            let now = Progress { doing: bar.prefix(), done, total, note: bar.message() };
            if now != told {
                _ = writeln!(io::stderr(), "{}", json!(now));
                told = now;
            }
        }
    });
}
