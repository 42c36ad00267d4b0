//! One module for each screen.

mod analyse;
mod desktop_only;
mod learn;
mod overview;
mod recordings;
mod run;
mod tune;

use std::path::PathBuf;

use egui::{Context, Ui};
use hashgrove_protocol::Device;

pub use self::analyse::Analyse;
pub use self::desktop_only::DesktopOnly;
pub use self::learn::Learn;
pub use self::overview::Overview;
pub use self::recordings::Recordings;
pub use self::run::Run;
pub use self::tune::Tune;
use crate::export::Exporter;
use crate::runs::Feed;
use crate::work::Task;

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Overview,
    Tune,
    Analyse,
    Run,
    Recordings,
    Learn,
}

impl Tab {
    pub const ALL: [(Self, &str); 6] = [
        (Self::Overview, "Overview"),
        (Self::Tune, "Tune"),
        (Self::Analyse, "Analyse"),
        (Self::Run, "Run"),
        (Self::Recordings, "Recordings"),
        (Self::Learn, "Learn"),
    ];
}

/// What is not one screen's own.
pub struct Shared {
    pub tab: Tab,
    pub devices: Task<Device>,
    /// Every run that the window knows. None is ever removed, so an index stays valid.
    pub runs: Vec<Feed>,
    pub exporter: Exporter,
    /// Whether a lesson has the whole window.
    pub is_presenting: bool,
}

pub trait Screen {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared);

    /// Takes in what its work has sent, whether it is shown or not.
    fn poll(&mut self, _context: &Context, _shared: &mut Shared) {}

    fn is_busy(&self, _shared: &Shared) -> bool {
        false
    }

    /// The link to what it shows, if that says more than the screen's name.
    fn link(&self) -> Option<String> {
        None
    }

    /// Shows what such a `link` names, and returns whether it is one of its own.
    fn follow_link(&mut self, _link: &str) -> bool {
        false
    }

    /// Files were dropped on the window.
    fn take_files(&mut self, _context: &Context, _paths: Vec<PathBuf>, _shared: &mut Shared) {}
}

/// Points to the recordings, on a screen that needs a GPU and has none.
fn offer_recordings(ui: &mut Ui, shared: &mut Shared) {
    crate::layout::card(ui, |ui| {
        ui.horizontal(|ui| {
            ui.label("No real GPU can be used here, but you can play runs that were recorded on one.");
            if ui.button("Play a recording").clicked() {
                shared.tab = Tab::Recordings;
            }
        });
    });
}

impl Shared {
    /// Whether the survey is over, and found no GPU that is more than the CPU in disguise.
    fn lacks_a_gpu(&self) -> bool {
        let is_gpu = |device: &&Device| !device.is_cpu() && !device.is_software();
        !self.devices.is_running() && !crate::devices::usable(&self.devices).iter().any(is_gpu)
    }
}
