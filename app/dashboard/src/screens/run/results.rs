//! What came of each file.

use egui::{Label, ScrollArea, Ui};
use hashgrove_core::text::one_line;
use serde_json::Value;

use crate::theme::Ink;
use crate::work::Task;
use crate::{layout, widgets};

const ROW_HEIGHT: f32 = 20.0;
/// How a file may differ from its folder's manifest.
const CHANGES: [&str; 4] = ["Changed", "Missing", "Renamed", "Added"];

/// A command's results. Those that went wrong are listed apart, to be shown first.
#[derive(Default)]
pub struct Results {
    bad: Vec<Row>,
    good: Vec<Row>,
}

struct Row {
    verdict: &'static str,
    text: String,
}

impl Results {
    /// `result` is a line of a command's `--json`.
    pub fn add(&mut self, result: &Value) {
        let text = |pointer: &str| result.pointer(pointer).and_then(Value::as_str).map(one_line);
        if let Some(file) = text("/file") {
            let with = |pointer| text(pointer).map(|detail| format!("{file}: {detail}"));
            if let Some(reason) = text("/reason") {
                let verdict = CHANGES
                    .into_iter()
                    .find(|own| result["change"] == own.to_lowercase())
                    .unwrap_or("Invalid");
                let detail = reason.strip_prefix(&format!("{}: ", verdict.to_lowercase())).unwrap_or(&reason);
                self.bad.push(Row { verdict, text: format!("{file}: {detail}") });
            } else if let Some(text) = with("/error/message") {
                self.bad.push(Row { verdict: "Failed", text });
            } else if let Some(text) = text("/signature_file") {
                let index =
                    result.get("index").map_or(String::new(), |index| format!(", with index {index}"));
                self.good.push(Row { verdict: "Signed", text: text + &index });
            } else if result["valid"] == true {
                self.good.push(Row { verdict: "Valid", text: file });
            }
        }
        if let Some(line) = result["line"].as_u64() {
            let place = format!("line {line}");
            let row = |verdict, detail: String| Row { verdict, text: format!("{place}: {detail}") };
            if let Some(reason) = text("/reason") {
                self.bad.push(row("Invalid", reason));
            } else if let Some(message) = text("/error/message") {
                self.bad.push(row("Failed", message));
            } else if result["valid"] == true {
                let what = if result["empty"] == true { "no leaf at" } else { "leaf" };
                self.good.push(row("Valid", format!("{what} {}", result["index"])));
            }
        }
        let parts = [
            ("Private key", "/key_file"),
            ("Public key", "/public_key_file"),
            ("Fingerprint", "/fingerprint"),
            ("Root", "/root"),
            ("Proofs", "/proofs_file"),
        ];
        self.good.extend(
            parts.into_iter().filter_map(|(verdict, pointer)| Some(Row { verdict, text: text(pointer)? })),
        );
    }

    pub fn show(&self, ui: &mut Ui, task: &Task<Value>, room: f32) {
        let (bad, all) = (self.bad.len(), self.bad.len() + self.good.len());
        if bad > 0 {
            widgets::banner(ui, Ink::Danger, &format!("Invalid or failed: {bad} of {all}."));
        } else if !task.is_running() && !task.was_stopped() && task.failures.is_empty() {
            widgets::banner(ui, Ink::Good, "Done.");
        }
        task.show_status(ui);
        if all == 0 {
            return;
        }
        let height = (layout::rest_of(ui, room) - 24.0).max(6.0 * ROW_HEIGHT);
        layout::card(ui, |ui| {
            ui.spacing_mut().interact_size.y = ROW_HEIGHT;
            let list = ScrollArea::vertical()
                .max_height(height)
                .min_scrolled_height(height)
                .auto_shrink([false, true]);
            list.show_rows(ui, ROW_HEIGHT, all, |ui, shown| {
                for index in shown {
                    let (ink, row) = self
                        .bad
                        .get(index)
                        .map_or_else(|| (Ink::Good, &self.good[index - bad]), |row| (Ink::Danger, row));
                    ui.horizontal(|ui| {
                        widgets::badge(ui, ink, row.verdict);
                        ui.add(Label::new(&row.text).truncate());
                    });
                }
            });
        });
    }
}
