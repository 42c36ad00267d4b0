//! Named quantities, a bar each.

use egui::{Align2, FontId, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::table::Table;
use super::ticks;
use crate::theme::{self, Ink};

const AXIS_HEIGHT: f32 = 32.0;
const MAX_ROW_HEIGHT: f32 = 40.0;

#[derive(Clone)]
pub struct Bars {
    pub unit: String,
    pub bars: Vec<Bar>,
}

#[derive(Clone)]
pub struct Bar {
    pub name: String,
    /// The bar's length, which may be negative or missing.
    pub value: Option<f64>,
    /// Written beside it.
    pub remark: String,
    pub ink: Ink,
}

impl Bars {
    /// The height of a card that shows them all, within `room` if it can.
    pub fn card_height(&self, room: f32) -> f32 {
        let with_rows_of = |height: f32| height * self.bars.len() as f32 + AXIS_HEIGHT + 46.0;
        room.clamp(with_rows_of(20.0), with_rows_of(MAX_ROW_HEIGHT))
    }

    pub(super) fn draw(&self, ui: &mut Ui) {
        let (palette, painter, font) = (theme::palette(ui), ui.painter().clone(), FontId::proportional(12.0));
        let (id, whole) = ui.allocate_space(ui.available_size());
        let widest = |text: fn(&Bar) -> &String| {
            let width = |bar| painter.layout_no_wrap(text(bar).clone(), font.clone(), palette.text).size().x;
            self.bars.iter().map(width).fold(0.0, f32::max).min(0.35 * whole.width()) + 12.0
        };
        let (left, right) =
            (whole.left() + widest(|bar| &bar.name), whole.right() - widest(|bar| &bar.remark));
        let row_height = ((whole.height() - AXIS_HEIGHT) / self.bars.len() as f32).min(MAX_ROW_HEIGHT);
        let bottom = whole.top() + row_height * self.bars.len() as f32;

        let values = || self.bars.iter().filter_map(|bar| bar.value);
        let (least, most) = (values().fold(0.0, f64::min), values().fold(1e-9, f64::max));
        let x_of = |value: f64| egui::lerp(left..=right, ((value - least) / (most - least)) as f32);
        for mark in ticks::multiples(
            ticks::step_within((most - least) * 56.0 / f64::from(right - left), 0.0, (least, most)),
            (least, most),
        ) {
            let colour = if mark == 0.0 { palette.weak } else { palette.line };
            painter.vline(x_of(mark), whole.top()..=bottom, (1.0, colour));
            let place = pos2(x_of(mark), bottom + 3.0);
            painter.text(place, Align2::CENTER_TOP, ticks::label(mark), theme::small(), palette.weak);
        }
        let middle = pos2((left + right) / 2.0, bottom + 18.0);
        painter.text(middle, Align2::CENTER_TOP, &self.unit, theme::small(), palette.weak);

        for (index, bar) in self.bars.iter().enumerate() {
            let corner = whole.min + vec2(0.0, row_height * index as f32);
            let row = Rect::from_min_size(corner, vec2(whole.width(), row_height));
            let (y, half) = (row.center().y, 0.3 * row_height);
            painter.text(pos2(left - 10.0, y), Align2::RIGHT_CENTER, &bar.name, font.clone(), palette.text);
            painter.text(pos2(right + 10.0, y), Align2::LEFT_CENTER, &bar.remark, font.clone(), palette.weak);
            if let Some(value) = bar.value {
                let rect = Rect::from_two_pos(pos2(x_of(0.0), y - half), pos2(x_of(value), y + half));
                painter.rect_filled(rect, 2, bar.ink.colour(ui));
            }
            let (response, said) =
                (ui.interact(row, id.with(index), Sense::hover()), format!("{}: {}", bar.name, bar.remark));
            response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &said));
            response.on_hover_text_at_pointer(said);
        }
    }

    pub(super) fn table(&self) -> Table {
        let mut table = Table::new(["name", &self.unit, "remark"]);
        for bar in &self.bars {
            table.push([bar.name.as_str().into(), bar.value.into(), bar.remark.as_str().into()]);
        }
        table
    }
}
