//! A heatmap.

use std::f32::consts::FRAC_PI_2;

use egui::epaint::TextShape;
use egui::{
    Align2, Color32, EventFilter, Key, Rect, Response, Role, Sense, StrokeKind, Ui, Vec2, WidgetInfo, pos2,
    vec2,
};
use hashgrove_core::text::rate;
use hashgrove_protocol::drawing::is_light;
use hashgrove_tuner::heatmap::{Cell, Heatmap};

use super::table::Table;
use super::{key, legend};
use crate::theme::{self, Ink, NEAR_PEAK};

/// The room for labels: left of the cells, and below them.
const MARGIN: Vec2 = vec2(48.0, 32.0);
const SCALE_WIDTH: f32 = 66.0;
const MARK_RADIUS: f32 = 6.0;

/// A row and a column. Rows count from the bottom.
pub type Place = (usize, usize);

#[derive(Clone)]
pub struct Grid {
    x: Side,
    y: Side,
    unit: String,
    rows: Vec<Vec<Tile>>,
    range: Option<(f64, f64)>,
    chosen: Option<Place>,
    marks: Vec<Mark>,
}

/// A point that the map names.
#[derive(Clone)]
pub struct Mark {
    pub name: &'static str,
    pub letter: char,
    pub place: Place,
}

#[derive(Clone)]
struct Side {
    name: String,
    labels: Vec<String>,
}

#[derive(Clone)]
struct Tile {
    cell: Cell,
    level: f64,
    is_near_peak: bool,
    /// What an untried cell says faintly.
    hint: Option<String>,
}

pub struct Pointing {
    pub response: Response,
    pub hovered: Option<Place>,
    /// The cell that a click or an arrow key has just picked.
    pub picked: Option<Place>,
    /// Whether that was by a click or by Enter, and not by an arrow key.
    pub is_pressed: bool,
}

impl Grid {
    pub fn new(heatmap: &Heatmap, unit: String, chosen: Option<Place>, marks: Vec<Mark>) -> Self {
        let side = |axis: &hashgrove_tuner::Axis| Side {
            name: axis.name.clone(),
            labels: (0..axis.values.len()).map(|index| axis.label(index)).collect(),
        };
        let tile = |row: usize, column: usize| {
            let cell = heatmap.rows[row][column].clone();
            let level = if let Cell::Measured(merit) = cell { heatmap.level(merit) } else { 0.0 };
            Tile { cell, level, is_near_peak: heatmap.is_near_peak(row, column), hint: None }
        };
        let row = |row| (0..heatmap.x.values.len()).map(|column| tile(row, column)).collect();
        let (rows, range) =
            ((0..heatmap.rows.len()).map(row).collect(), heatmap.peak().map(|_| heatmap.range));
        Self { x: side(heatmap.x), y: side(heatmap.y), unit, rows, range, chosen, marks }
    }

    /// Gives each untried cell what is `foreseen` of it, row by row: a hint, or why it cannot run.
    pub fn foresee(&mut self, foreseen: &[Result<String, String>]) {
        let tiles = self.rows.iter_mut().flatten().zip(foreseen);
        for (tile, foreseen) in tiles.filter(|(tile, _)| tile.cell == Cell::Untried) {
            match foreseen.clone() {
                Ok(hint) => tile.hint = Some(hint),
                Err(reason) => tile.cell = Cell::Pruned(reason),
            }
        }
    }

    pub(super) fn draw(&self, ui: &mut Ui) -> Pointing {
        legend(ui, |ui| {
            for mark in &self.marks {
                key(ui, mark.name, |ui, rect| draw_mark(ui, rect.center(), mark.letter));
            }
            key(ui, "within 2% of the peak", |ui, rect| {
                ui.painter().rect_stroke(rect, 0, (2.0, NEAR_PEAK.color), StrokeKind::Inside);
                ui.painter().circle_filled(rect.left_top() + Vec2::splat(4.0), 1.8, NEAR_PEAK.color);
            });
            let is_drawn = |cell: &Cell| self.tiles().any(|(_, tile)| kind_of(&tile.cell) == kind_of(cell));
            let kinds =
                [Cell::Pruned(String::new()), Cell::Failed(String::new()), Cell::InWholeJob, Cell::Untried];
            for cell in kinds.into_iter().filter(is_drawn) {
                let has_hints = cell == Cell::Untried && self.tiles().any(|(_, tile)| tile.hint.is_some());
                key(
                    ui,
                    if has_hints { "untried, with its lanes at work" } else { kind_of(&cell) },
                    |ui, rect| draw_tile(ui, rect, &cell, 0.0),
                );
            }
        });
        let (id, whole) = ui.allocate_space(ui.available_size());
        let cells = Rect::from_min_max(
            whole.min + vec2(MARGIN.x, MARK_RADIUS),
            whole.max - vec2(SCALE_WIDTH, MARGIN.y),
        );
        let size = cells.size() / vec2(self.x.labels.len() as f32, self.rows.len() as f32);
        let rect_of = |(row, column): Place| {
            Rect::from_min_size(cells.left_bottom() + size * vec2(column as f32, -1.0 - row as f32), size)
        };

        self.tiles()
            .for_each(|(place, tile)| draw_tile(ui, rect_of(place).shrink(0.75), &tile.cell, tile.level));
        for (place, hint) in self.tiles().filter_map(|(place, tile)| Some((place, tile.hint.as_ref()?))) {
            if size.x >= 32.0 && size.y >= 13.0 {
                write(ui, rect_of(place).center(), Align2::CENTER_CENTER, hint);
            }
        }
        self.outline_peak(ui, rect_of);
        self.draw_labels(ui, cells, rect_of);
        self.draw_scale(
            ui,
            Rect::from_min_size(cells.right_top() + vec2(10.0, 0.0), vec2(9.0, cells.height())),
        );

        let response = ui.interact(cells, id, Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Grid, true, "Heatmap"));
        if let Some(rect) = self.chosen.map(rect_of) {
            let width = if response.has_focus() { 3.0 } else { 1.5 };
            ui.painter().rect_stroke(rect.shrink(1.5), 0, (width + 1.0, Color32::WHITE), StrokeKind::Inside);
            ui.painter().rect_stroke(rect.shrink(1.5), 0, (width, Color32::BLACK), StrokeKind::Inside);
        }
        for (index, Mark { name, letter, place }) in self.marks.iter().enumerate() {
            // Along the cell's upper edge, clear of its figure.
            let before = self.marks[..index].iter().filter(|other| other.place == *place).count();
            let centre = rect_of(*place).right_top() + vec2(-MARK_RADIUS * (1 + 2 * before) as f32, 1.0);
            draw_mark(ui, centre, *letter);
            let (x, y) = (&self.x, &self.y);
            let said =
                format!("{name} at {} {}, {} {}", x.name, x.labels[place.1], y.name, y.labels[place.0]);
            // It has no size, so that it takes no hover from its cell.
            let spot = ui.interact(Rect::from_pos(centre), id.with(name), Sense::hover());
            spot.widget_info(|| WidgetInfo::labeled(Role::Label, true, &said));
        }
        let under =
            |pointer| self.tiles().map(|(place, _)| place).find(|&place| rect_of(place).contains(pointer));
        let hovered = response.hover_pos().and_then(under);
        if response.clicked() {
            response.request_focus();
        }
        let pressed =
            response.interact_pointer_pos().map_or(self.chosen, under).filter(|_| response.clicked());
        let picked = pressed.or_else(|| self.stepped(ui, &response));
        Pointing { response, hovered, picked, is_pressed: pressed.is_some() }
    }

    fn tiles(&self) -> impl Iterator<Item = (Place, &Tile)> {
        let rows = self.rows.iter().enumerate();
        rows.flat_map(|(row, tiles)| {
            tiles.iter().enumerate().map(move |(column, tile)| ((row, column), tile))
        })
    }

    /// Where an arrow key takes the chosen cell.
    fn stepped(&self, ui: &Ui, response: &Response) -> Option<Place> {
        response.has_focus().then_some(())?;
        let arrows = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
        let step = |less, more| {
            ui.input(|input| input.num_presses(more) as isize - input.num_presses(less) as isize)
        };
        let steps = (step(Key::ArrowDown, Key::ArrowUp), step(Key::ArrowLeft, Key::ArrowRight));
        let (row, column) = self.chosen.unwrap_or_default();
        let moved = |at: usize, step, count: usize| at.saturating_add_signed(step).min(count - 1);
        (steps != (0, 0))
            .then(|| (moved(row, steps.0, self.rows.len()), moved(column, steps.1, self.x.labels.len())))
    }

    /// Each side of the region that no neighbour shares, and a dot to tell its inside from its outside.
    fn outline_peak(&self, ui: &Ui, rect_of: impl Fn(Place) -> Rect) {
        let is_near = |(row, column): Place| {
            self.rows.get(row).and_then(|tiles| tiles.get(column)).is_some_and(|tile| tile.is_near_peak)
        };
        for ((row, column), _) in self.tiles().filter(|(_, tile)| tile.is_near_peak) {
            let rect = rect_of((row, column));
            ui.painter().circle_filled(rect.left_top() + Vec2::splat(4.5), 2.2, NEAR_PEAK.color);
            for (neighbour, side) in [
                ((row + 1, column), [rect.left_top(), rect.right_top()]),
                ((row.wrapping_sub(1), column), [rect.left_bottom(), rect.right_bottom()]),
                ((row, column.wrapping_sub(1)), [rect.left_top(), rect.left_bottom()]),
                ((row, column + 1), [rect.right_top(), rect.right_bottom()]),
            ] {
                if !is_near(neighbour) {
                    ui.painter().line_segment(side, NEAR_PEAK);
                }
            }
        }
    }

    fn draw_labels(&self, ui: &Ui, cells: Rect, rect_of: impl Fn(Place) -> Rect) {
        let size = rect_of((0, 0)).size();
        let every = |room: f32, needed: f32| (needed / room.max(0.1)).ceil() as usize;
        for (column, label) in self.x.labels.iter().enumerate().step_by(every(size.x, 26.0)) {
            write(ui, rect_of((0, column)).center_bottom() + vec2(0.0, 3.0), Align2::CENTER_TOP, label);
        }
        for (row, label) in self.y.labels.iter().enumerate().step_by(every(size.y, 11.0)) {
            write(ui, rect_of((row, 0)).left_center() - vec2(6.0, 0.0), Align2::RIGHT_CENTER, label);
        }
        write(ui, cells.center_bottom() + vec2(0.0, 18.0), Align2::CENTER_TOP, &self.x.name);
        write_upwards(ui, cells.left_center() - vec2(MARGIN.x, 0.0), &self.y.name);
    }

    fn draw_scale(&self, ui: &Ui, bar: Rect) {
        const STEPS: u16 = 48;
        let Some((least, most)) = self.range else { return };
        for step in 0..STEPS {
            let y_of = |step: u16| egui::lerp(bar.bottom()..=bar.top(), f32::from(step) / f32::from(STEPS));
            let rect = Rect::from_x_y_ranges(bar.x_range(), bar.top()..=y_of(step));
            ui.painter().rect_filled(rect, 0, theme::heat(f64::from(step) / f64::from(STEPS - 1)));
        }
        write(ui, bar.right_top() + vec2(5.0, 0.0), Align2::LEFT_TOP, &rate(most));
        write(ui, bar.right_bottom() + vec2(5.0, 0.0), Align2::LEFT_BOTTOM, &rate(least));
        write_upwards(ui, bar.right_center() + vec2(5.0, 0.0), &self.unit);
    }

    pub(super) fn table(&self) -> Table {
        let mut table = Table::new([&self.x.name, &self.y.name, "outcome", &self.unit, "reason"]);
        for ((row, column), Tile { cell, .. }) in self.tiles() {
            let (merit, reason) = match cell {
                Cell::Measured(merit) => (Some(*merit), ""),
                Cell::Pruned(reason) | Cell::Failed(reason) => (None, reason.as_str()),
                Cell::Untried | Cell::InWholeJob => (None, ""),
            };
            let (x, y) = (self.x.labels[column].as_str(), self.y.labels[row].as_str());
            table.push([x.into(), y.into(), kind_of(cell).into(), merit.into(), reason.into()]);
        }
        table
    }
}

fn kind_of(cell: &Cell) -> &'static str {
    match cell {
        Cell::Untried => "untried",
        Cell::Pruned(_) => "pruned",
        Cell::Failed(_) => "failed",
        Cell::InWholeJob => "timed only in the whole job",
        Cell::Measured(_) => "measured",
    }
}

/// The kinds differ in their marks too, for those who cannot tell the colours.
fn draw_tile(ui: &Ui, rect: Rect, cell: &Cell, level: f64) {
    let (painter, palette) = (ui.painter(), theme::palette(ui));
    match cell {
        Cell::Untried => _ = painter.rect_stroke(rect, 0, (1.0, palette.line), StrokeKind::Inside),
        Cell::InWholeJob => {
            painter.rect_filled(rect, 0, Ink::Series(1).wash(ui));
            painter.circle_stroke(rect.center(), 3.5, (1.5, Ink::Series(1).colour(ui)));
        }
        Cell::Pruned(_) => {
            painter.rect_filled(rect, 0, palette.inset);
            let (width, height) = (rect.width(), rect.height());
            for reach in (1..).map(|stripe| 8.0 * stripe as f32).take_while(|&reach| reach < width + height) {
                let from = vec2(reach.min(width), (reach - width).max(0.0));
                let to = vec2((reach - height).max(0.0), reach.min(height));
                painter
                    .line_segment([rect.min + from, rect.min + to], (1.0, palette.weak.gamma_multiply(0.35)));
            }
        }
        Cell::Failed(_) => {
            painter.rect_filled(rect, 0, Ink::Danger.wash(ui));
            let cross =
                Rect::from_center_size(rect.center(), Vec2::splat(0.55 * rect.size().min_elem().min(18.0)));
            painter.line_segment([cross.left_top(), cross.right_bottom()], (1.5, palette.danger));
            painter.line_segment([cross.left_bottom(), cross.right_top()], (1.5, palette.danger));
        }
        &Cell::Measured(merit) => {
            painter.rect_filled(rect, 0, theme::heat(level));
            if rect.width() >= 38.0 && rect.height() >= 13.0 {
                let ink = if is_light(level) { Color32::BLACK } else { Color32::WHITE };
                let font =
                    egui::FontId::proportional((rect.width() / 4.3).min(0.75 * rect.height()).min(12.0));
                painter.text(rect.center(), Align2::CENTER_CENTER, rate(merit), font, ink);
            }
        }
    }
}

fn draw_mark(ui: &Ui, centre: egui::Pos2, letter: char) {
    ui.painter().circle(centre, MARK_RADIUS, Color32::WHITE, (1.0, Color32::BLACK));
    ui.painter().text(centre, Align2::CENTER_CENTER, letter, theme::strong(8.5), Color32::BLACK);
}

fn write(ui: &Ui, place: egui::Pos2, anchor: Align2, text: &str) {
    ui.painter().text(place, anchor, text, theme::small(), theme::palette(ui).weak);
}

/// Writes `text` turned upwards, with the middle of its top edge at `place`.
fn write_upwards(ui: &Ui, place: egui::Pos2, text: &str) {
    let weak = theme::palette(ui).weak;
    let text = ui.painter().layout_no_wrap(text.into(), theme::small(), weak);
    let start = pos2(place.x, place.y + text.size().x / 2.0).round();
    ui.painter().add(TextShape::new(start, text, weak).with_angle(-FRAC_PI_2));
}
