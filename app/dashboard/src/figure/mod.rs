//! Figures as plain data, so that the window and an exported file draw the same thing.

mod bars;
mod grid;
mod lines;
mod table;
mod ticks;

use egui::{Label, RichText, Sides, Ui};

pub use self::bars::{Bar, Bars};
pub use self::grid::{Grid, Mark, Place, Pointing};
pub use self::lines::{Lines, Look, Scale, Series};
use self::table::Table;
use crate::{layout, widgets};

#[derive(Clone)]
pub struct Figure {
    pub title: String,
    /// What was measured and where, for a file that is read without the window around it.
    pub source: String,
    pub chart: Chart,
}

#[derive(Clone)]
pub enum Chart {
    Lines(Lines),
    Bars(Bars),
    Grid(Grid),
}

/// What saves a figure as a file.
pub trait Export {
    /// Shows the button that starts saving `figure`.
    fn button(&mut self, ui: &mut Ui, figure: &Figure);
}

impl Figure {
    /// Shows the figure as a card that fills `ui`.
    pub fn show(&self, ui: &mut Ui, exporter: &mut dyn Export) {
        self.show_with(ui, exporter, |_| {});
    }

    /// Shows the figure as a card with `controls` under its title. For a grid, returns what the user points at.
    pub fn show_with(
        &self,
        ui: &mut Ui,
        exporter: &mut dyn Export,
        controls: impl FnOnce(&mut Ui),
    ) -> Option<Pointing> {
        layout::card(ui, |ui| {
            ui.take_available_height();
            Sides::new().height(16.0).shrink_left().show(
                ui,
                |ui| widgets::title(ui, &self.title),
                |ui| exporter.button(ui, self),
            );
            controls(ui);
            self.draw_chart(ui)
        })
    }

    /// Draws the figure as a picture that stands alone, with its title and source.
    pub fn draw_whole(&self, ui: &mut Ui) {
        ui.heading(&self.title);
        ui.add(Label::new(RichText::new(&self.source).weak()).wrap());
        self.draw_chart(ui);
    }

    fn draw_chart(&self, ui: &mut Ui) -> Option<Pointing> {
        match &self.chart {
            Chart::Lines(lines) => lines.draw(ui, &self.title),
            Chart::Bars(bars) => bars.draw(ui),
            Chart::Grid(grid) => return Some(grid.draw(ui)),
        }
        None
    }

    pub fn table(&self) -> Table {
        match &self.chart {
            Chart::Lines(lines) => lines.table(),
            Chart::Bars(bars) => bars.table(),
            Chart::Grid(grid) => grid.table(),
        }
    }
}

/// One entry of a legend: what `paint` draws in a small box, and its name.
fn key(ui: &mut Ui, name: &str, paint: impl FnOnce(&Ui, egui::Rect)) {
    let palette = crate::theme::palette(ui);
    let text = ui.painter().layout_no_wrap(name.into(), crate::theme::small(), palette.weak);
    let (_, rect) = ui.allocate_space(egui::vec2(text.size().x + 22.0, 13.0));
    paint(ui, egui::Rect::from_min_size(rect.min + egui::vec2(0.0, 1.0), egui::vec2(15.0, 11.0)));
    ui.painter().galley(rect.min + egui::vec2(19.0, 0.0), text, palette.weak);
}

/// A row of [`key`]s, which wraps.
fn legend(ui: &mut Ui, keys: impl FnOnce(&mut Ui)) {
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 13.0;
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.horizontal_wrapped(keys);
    });
}
