//! What a page shows in place of the things that need the desktop.

use egui::Ui;

use super::{Screen, Shared, Tab};
use crate::{host, layout, widgets};

/// Stands in for a screen that runs commands.
pub struct DesktopOnly {
    /// What the screen is for, as the subject of a sentence.
    pub doing: &'static str,
    pub reason: &'static str,
}

impl Screen for DesktopOnly {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        layout::centre(ui, |ui, _| {
            let text = format!("{} Install hashgrove, and run it with no arguments.", self.reason);
            widgets::nothing_yet(ui, &format!("{} needs the desktop app", self.doing), &text);
            ui.vertical_centered(|ui| {
                if ui.button("Play a recording").clicked() {
                    shared.tab = Tab::Recordings;
                }
            });
        });
    }
}

/// Whether controls that need the desktop can be shown. If not, it says that `doing` needs it.
pub fn can(ui: &mut Ui, doing: &str) -> bool {
    let is_desktop = host::is_desktop(ui.ctx());
    if !is_desktop {
        widgets::caption(ui, &format!("{doing} needs the desktop app."));
    }
    is_desktop
}
