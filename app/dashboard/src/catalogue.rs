//! Choosing from the catalogue, so that a new scheme appears on every screen.

use egui::Ui;
use hashgrove_core::catalogue::Entry;
use hashgrove_core::job::Operation;

use crate::command::CommandLine;
use crate::widgets;

/// The one that most people want.
const USUAL_SCHEME: &str = "slh-dsa-sha2-128f";

/// A scheme, and one of its operations.
#[derive(Clone, Copy, PartialEq)]
pub struct Subject {
    pub scheme: Entry,
    pub operation: Operation,
}

impl Default for Subject {
    fn default() -> Self {
        Self::named(USUAL_SCHEME)
    }
}

impl Subject {
    /// The scheme of that `name`, with the operation that it is chiefly for.
    pub fn named(name: &str) -> Self {
        let scheme = hashgrove_core::catalogue::find(name).expect("it is in the catalogue");
        Self { scheme, operation: scheme.operations()[0] }
    }

    pub fn choose(&mut self, ui: &mut Ui) {
        self.choose_scheme(ui, |_| true);
        choose_operation(ui, &mut self.operation, self.scheme.operations());
    }

    pub fn choose_scheme(&mut self, ui: &mut Ui, is_offered: fn(Entry) -> bool) {
        let schemes = Entry::all().filter(|&scheme| is_offered(scheme));
        let options: Vec<_> = schemes.map(|scheme| (scheme, scheme.label())).collect();
        self.scheme = if is_offered(self.scheme) { self.scheme } else { options[0].0 };
        widgets::choice(ui, "Scheme", &mut self.scheme, &options);
        if !self.scheme.operations().contains(&self.operation) {
            self.operation = self.scheme.operations()[0];
        }
    }

    /// `command`, on this subject.
    pub fn command(&self, command: &str) -> CommandLine {
        CommandLine::new([command, &self.scheme.name(), "--op", self.operation.name()])
    }
}

pub fn choose_operation(ui: &mut Ui, operation: &mut Operation, offered: &[Operation]) {
    let options: Vec<_> = offered.iter().map(|&own| (own, own.name().to_owned())).collect();
    widgets::choice(ui, "Operation", operation, &options);
}

/// What the operation of this name counts, in the plural.
pub fn items_of(operation: &str) -> &'static str {
    Operation::ALL.iter().find(|own| own.name() == operation).map_or("items", |own| own.items())
}

/// The scheme of this name, with any warning that goes with it.
pub fn label_of(scheme: &str) -> String {
    hashgrove_core::catalogue::find(scheme).map_or_else(|_| scheme.into(), Entry::label)
}

/// What the knob of this name does.
pub fn meaning_of(knob: &str) -> &'static str {
    hashgrove_core::catalogue::KNOBS.iter().find(|own| own.name == knob).map_or("", |own| own.about)
}
