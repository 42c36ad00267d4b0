//! Paths, typed or chosen in the system's dialog.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use egui::{Align, Layout, Ui};

use crate::host::{self, Wanted};
use crate::widgets;

/// The system's dialog, which waits for the user on a thread of its own.
#[derive(Default)]
pub struct Chooser(Option<Receiver<Vec<PathBuf>>>);

impl Chooser {
    /// Shows the button that opens it, and returns what was chosen since the last frame.
    pub fn button(&mut self, ui: &mut Ui, text: &str, wanted: Wanted) -> Vec<PathBuf> {
        if ui.add_enabled(self.0.is_none(), egui::Button::new(text)).clicked() {
            let ((sender, receiver), context) = (mpsc::channel(), ui.ctx().clone());
            std::thread::spawn(move || {
                _ = sender.send(Vec::from_iter(host::of(&context).choose(wanted)));
                context.request_repaint();
            });
            self.0 = Some(receiver);
        }
        let chosen = self.0.as_ref().and_then(|receiver| receiver.try_recv().ok());
        chosen.inspect(|_| self.0 = None).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct PathField {
    text: String,
    chooser: Chooser,
}

impl PathField {
    pub fn set(&mut self, path: &Path) {
        self.text = path.to_string_lossy().into();
    }

    /// Read as a shell would, if it was pasted with quotes or starts with `~`.
    pub fn path(&self) -> Option<PathBuf> {
        let text = self.text.trim();
        let unquoted =
            ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
        let path = Path::new(unquoted.unwrap_or(text));
        let at_home = path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        at_home.or_else(|| (path != "").then(|| path.into()))
    }

    /// Returns whether Enter was pressed in it, or a path was chosen.
    pub fn show(&mut self, ui: &mut Ui, name: &str, hint: &str, wanted: Wanted) -> bool {
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            let label = widgets::caption(ui, name);
            // From left to right, which is the order that Tab follows.
            ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
                let line = widgets::line_of(&mut self.text, hint).desired_width(ui.available_width() - 90.0);
                let field = ui.add(line).labelled_by(label.id);
                let has_dialog = host::is_desktop(ui.ctx());
                let chosen =
                    if has_dialog { self.chooser.button(ui, "Choose…", wanted) } else { Vec::new() };
                chosen.iter().for_each(|path| self.set(path));
                !chosen.is_empty()
                    || field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
            })
            .inner
        })
        .inner
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_path_is_read_as_a_shell_would() {
        let read = |text: &str| PathField { text: text.into(), ..Default::default() }.path();
        assert_eq!([read(" \"a b\" "), read("'a b'"), read("a b")], [0; 3].map(|_| Some("a b".into())));
        assert_eq!([read("it's"), read("~a"), read(" ")], [Some("it's".into()), Some("~a".into()), None]);
        assert_eq!(read("~/key"), Some(std::env::home_dir().unwrap().join("key")));
    }
}
