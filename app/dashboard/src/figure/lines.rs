//! Lines and dots over two axes.

use egui::{Rect, RichText, Stroke, Ui};
use egui_plot::{AxisHints, GridInput, GridMark, HoverPosition, Line, LineStyle, Plot, PlotUi, Points};

use super::table::Table;
use super::{key, legend, ticks};
use crate::theme::{self, Ink};

#[derive(Clone)]
pub struct Lines {
    pub x: Scale,
    pub y: Scale,
    pub series: Vec<Series>,
}

#[derive(Clone)]
pub struct Scale {
    unit: String,
    is_logarithmic: bool,
    /// Shown whatever the data.
    reach: Vec<f64>,
}

#[derive(Clone)]
pub struct Series {
    name: String,
    ink: Ink,
    look: Look,
    points: Vec<[f64; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Line,
    Dashed,
    /// Many small dots.
    Cloud,
    /// A line, with a dot at each measurement.
    Joined,
    /// A few large dots.
    Spots,
}

impl Scale {
    pub fn from_zero(unit: impl Into<String>) -> Self {
        Self { unit: unit.into(), is_logarithmic: false, reach: vec![0.0] }
    }

    pub fn logarithmic(unit: impl Into<String>) -> Self {
        Self { unit: unit.into(), is_logarithmic: true, reach: Vec::new() }
    }

    pub fn reaching(mut self, value: f64) -> Self {
        self.reach.push(value);
        self
    }

    /// Where `value` lies on the plot, unless it cannot be drawn.
    fn place(&self, value: f64) -> Option<f64> {
        Some(if self.is_logarithmic { value.log10() } else { value }).filter(|place| place.abs() < 1e30)
    }

    fn label(&self, place: f64) -> String {
        ticks::label(if self.is_logarithmic { 10f64.powf(place) } else { place })
    }

    /// An axis's marks, at least `points` apart. On a logarithmic scale they are at powers of ten.
    fn marks(&self, input: GridInput, points: f64) -> Vec<GridMark> {
        let least = input.base_step_size * points;
        let step_size = ticks::step_within(least, if self.is_logarithmic { 1.0 } else { 0.0 }, input.bounds);
        ticks::multiples(step_size, input.bounds).map(|value| GridMark { value, step_size }).collect()
    }

    fn hints<'a>(&'a self, ui: &Ui, axis: AxisHints<'a>) -> AxisHints<'a> {
        let weak = theme::palette(ui).weak;
        axis.label(RichText::new(&self.unit).font(theme::small()).color(weak))
            .formatter(|mark, _| self.label(mark.value))
            .label_spacing(1.0..=2.0)
            .tick_label_font(theme::small())
            .tick_label_color(weak)
    }

    /// What must be shown for `values`. A logarithmic scale goes on to a power of ten, unless it has just passed one,
    /// and always has two.
    fn bounds(&self, values: impl Iterator<Item = f64>) -> (f64, f64) {
        let places = values.chain(self.reach.iter().copied()).filter_map(|value| self.place(value));
        let (least, most) = places
            .map(|place| (place, place))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default();
        let (least, most) = match self.is_logarithmic {
            true if most.floor() - least.ceil() < 1.0 => {
                (least.floor(), most.ceil().max(least.floor() + 1.0))
            }
            true => (least.min((least + 0.4).floor()), most.max((most - 0.4).ceil())),
            false => (least, most),
        };
        (least, if most > least { most } else { least + least.abs().max(1.0) })
    }
}

impl Series {
    pub fn new(
        name: impl Into<String>,
        ink: Ink,
        look: Look,
        points: impl IntoIterator<Item = [f64; 2]>,
    ) -> Self {
        Self { name: name.into(), ink, look, points: points.into_iter().collect() }
    }

    fn draw_key(&self, ui: &Ui, rect: Rect) {
        let (painter, stroke) = (ui.painter(), Stroke::new(2.0, self.ink.colour(ui)));
        let ends = [rect.left_center(), rect.right_center()];
        match self.look {
            Look::Line | Look::Joined => _ = painter.line_segment(ends, stroke),
            Look::Dashed => painter.extend(egui::Shape::dashed_line(&ends, stroke, 4.0, 2.0)),
            Look::Cloud => _ = painter.circle_filled(rect.center(), 2.0, stroke.color),
            Look::Spots => _ = painter.circle_filled(rect.center(), 4.0, stroke.color),
        }
    }
}

impl Lines {
    pub(super) fn draw(&self, ui: &mut Ui, name: &str) {
        let shown = || self.series.iter().filter(|series| !series.points.is_empty());
        if shown().count() > 1 {
            legend(ui, |ui| {
                shown().for_each(|series| key(ui, &series.name, |ui, rect| series.draw_key(ui, rect)))
            });
        }
        let values =
            |axis: usize| self.series.iter().flat_map(|series| &series.points).map(move |point| point[axis]);
        let (x, y) = (self.x.bounds(values(0)), self.y.bounds(values(1)));
        let colours: Vec<_> = shown().map(|series| series.ink.colour(ui)).collect();
        let plot = Plot::new(ui.unique_id().with(name))
            .min_size(egui::vec2(40.0, 30.0))
            .custom_x_axes(vec![self.x.hints(ui, AxisHints::new_x())])
            .custom_y_axes(vec![self.y.hints(ui, AxisHints::new_y())])
            .grid_spacing(1.0..=2.0)
            .x_grid_spacer(|input| self.x.marks(input, 46.0))
            .y_grid_spacer(|input| self.y.marks(input, 24.0))
            .grid_color(theme::palette(ui).line)
            .show_background(false)
            .show_crosshair(false)
            .sense(egui::Sense::hover())
            .allow_drag(false)
            .allow_scroll(false)
            .allow_zoom(false)
            .allow_boxed_zoom(false)
            .allow_axis_zoom_drag(false)
            .label_formatter(|hover| self.describe(hover));
        plot.show(ui, |plot| {
            let padded =
                |(least, most): (f64, f64)| least - 0.04 * (most - least)..=most + 0.06 * (most - least);
            plot.set_plot_bounds_x(padded(x));
            plot.set_plot_bounds_y(padded(y));
            shown().zip(colours).for_each(|(series, colour)| self.draw_series(plot, series, colour));
        });
    }

    fn draw_series(&self, plot: &mut PlotUi, series: &Series, colour: egui::Color32) {
        let place = |&[x, y]: &[f64; 2]| Some([self.x.place(x)?, self.y.place(y)?]);
        let places = || series.points.iter().filter_map(place).collect::<Vec<_>>();
        let line = || Line::new(&series.name, places()).color(colour).allow_band(false);
        let dots = |radius: f32| Points::new(&series.name, places()).color(colour).radius(radius);
        match series.look {
            Look::Line => plot.line(line().width(2.0)),
            Look::Dashed => plot.line(line().width(1.2).style(LineStyle::dashed_dense())),
            Look::Cloud => plot.points(dots(1.8).color(colour.gamma_multiply(0.7))),
            Look::Spots => plot.points(dots(4.5)),
            Look::Joined => {
                plot.line(line().width(2.0));
                plot.points(dots(3.0));
            }
        }
    }

    fn describe(&self, hover: &HoverPosition) -> Option<String> {
        let HoverPosition::NearDataPoint { plot_name, position, .. } = hover else { return None };
        let (x, y) = (self.x.label(position.x), self.y.label(position.y));
        Some(format!("{plot_name}\n{}: {y}\n{}: {x}", self.y.unit, self.x.unit))
    }

    pub(super) fn table(&self) -> Table {
        let mut table = Table::new(["series", &self.x.unit, &self.y.unit]);
        for series in &self.series {
            series
                .points
                .iter()
                .for_each(|&[x, y]| table.push([series.name.as_str().into(), x.into(), y.into()]));
        }
        table
    }
}
