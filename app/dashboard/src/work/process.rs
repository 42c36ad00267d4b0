//! Running a command, and listening to it.

use std::io::{BufReader, Read};

use egui::Context;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::task::{Reporter, Task};
use crate::command::CommandLine;
use crate::host::{self, Notice, Watcher};

/// Turns a command's output into a task's items.
pub type Reader<T> = fn(&mut dyn Read, &Reporter<T>) -> Result<(), String>;

/// An item a line. A line that only reports a failure is passed over, since standard error has that too.
pub fn json_lines<T: DeserializeOwned>(output: &mut dyn Read, reporter: &Reporter<T>) -> Result<(), String> {
    let unreadable = |cause: serde_json::Error| format!("its results cannot be read: {cause}");
    for line in serde_json::Deserializer::from_reader(BufReader::new(output)).into_iter::<Value>() {
        let line = line.map_err(unreadable)?;
        match T::deserialize(&line) {
            Ok(item) => reporter.item(item),
            Err(_) if line["ok"] == false => {}
            Err(cause) => return Err(unreadable(cause)),
        }
    }
    Ok(())
}

/// Runs `lines` in turn, so that none disturbs another's figures. One that fails does not stop the rest.
pub fn run_commands<T: Send + 'static>(
    context: &Context,
    lines: Vec<CommandLine>,
    read: Reader<T>,
) -> Task<T> {
    let host = host::of(context);
    Task::spawn(context, move |reporter| {
        for line in lines.iter().take_while(|_| !reporter.should_stop()) {
            if let Err(cause) = host.run(line, &Reading { read, reporter }) {
                reporter.notice(Notice::Failure(cause));
            }
        }
        Ok(())
    })
}

/// Passes what a command says on to its task.
struct Reading<'a, T> {
    read: Reader<T>,
    reporter: &'a Reporter<T>,
}

impl<T: Send> Watcher for Reading<'_, T> {
    fn read(&self, output: &mut dyn Read) -> Result<(), String> {
        (self.read)(output, self.reporter)
    }

    fn hear(&self, notice: Notice) {
        self.reporter.notice(notice);
    }

    fn should_stop(&self) -> bool {
        self.reporter.should_stop()
    }
}
