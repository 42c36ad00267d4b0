//! Each scheme's speed on each backend: as it was recorded, and as the user has measured it.

use egui::{Align, Button, Label, Layout, Rect, RichText, Ui, vec2};
use hashgrove_core::text::rate;
use hashgrove_protocol::{Device, Measurement};

use crate::catalogue::Subject;
use crate::theme::{self, Ink};
use crate::{devices, host, layout, widgets};

const BACKENDS: [(&str, &str); 3] = [("cuda", "CUDA"), ("wgpu", "wgpu"), ("cpu", "CPU")];
/// The widths of a row's name, its operation and its button. The figures share the rest.
const WIDTHS: [f32; 3] = [200.0, 58.0, 72.0];
const ROW_HEIGHT: f32 = 24.0;

pub struct Table<'a>(Vec<Column<'a>>);

/// One backend's figures from one source.
struct Column<'a> {
    backend: &'static str,
    heading: &'static str,
    is_recorded: bool,
    /// What they were, or would be, measured on.
    device: String,
    measurements: Vec<&'a Measurement>,
}

impl<'a> Table<'a> {
    /// It has a column for each backend that was `recorded`, and for each that the user has or had.
    pub fn new(recorded: &'a [Measurement], own: &'a [Measurement], usable: &[&Device]) -> Self {
        let mut columns = Vec::new();
        for (backend, heading) in BACKENDS {
            for (is_recorded, all) in [(true, recorded), (false, own)] {
                let measurements = Vec::from_iter(all.iter().filter(|one| one.backend == backend));
                let present = usable.iter().find(|device| !is_recorded && device.backend == backend);
                let device = present
                    .map(|device| device.name().into())
                    .or(measurements.last().map(|one| name_in(&one.device)));
                columns.extend(device.map(|device| Column {
                    backend,
                    heading,
                    is_recorded,
                    device,
                    measurements,
                }));
            }
        }
        Self(columns)
    }

    /// Returns the row whose button was clicked.
    pub fn show(&self, ui: &mut Ui, rows: &[Subject], can_measure: bool) -> Option<Subject> {
        widgets::title(ui, "Keys, signatures or leaves a second, and their % of the ceiling");
        ui.spacing_mut().item_spacing.y = 1.0;
        let [name, operation, button] = WIDTHS;
        let each = (ui.available_width() - name - operation - button) / self.0.len().max(1) as f32;
        let shares = [&[name, operation][..], &vec![each; self.0.len()], &[button]].concat();

        for (column, ui) in self.0.iter().zip(&mut layout::across(ui, 46.0, &shares)[2..]) {
            ui.spacing_mut().item_spacing.y = 1.0;
            widgets::title(ui, column.heading);
            let (ink, source) =
                if column.is_recorded { (Ink::Caution, "recorded") } else { (Ink::Good, "yours") };
            ui.label(RichText::new(source).small().color(ink.colour(ui)));
            ui.add(Label::new(RichText::new(&column.device).small().weak()).truncate());
        }
        let mut clicked = None;
        for (index, row) in rows.iter().enumerate() {
            let is_first = index == 0 || rows[index - 1].scheme != row.scheme;
            if is_first {
                ui.painter().hline(
                    ui.max_rect().x_range(),
                    ui.cursor().top(),
                    (1.0, theme::palette(ui).line),
                );
            }
            let (mut cells, scheme) = (layout::across(ui, ROW_HEIGHT, &shares), row.scheme.name());
            if is_first {
                cells[0].horizontal_centered(|ui| ui.add(Label::new(row.scheme.label()).truncate()));
            }
            cells[1].horizontal_centered(|ui| {
                ui.add(Label::new(RichText::new(row.operation.name()).weak()).truncate())
            });
            for (column, ui) in self.0.iter().zip(&mut cells[2..]) {
                let is_it = |own: &&&Measurement| own.scheme == scheme && own.op == row.operation.name();
                if let Some(measurement) = column.measurements.iter().rev().find(is_it) {
                    ui.horizontal_centered(|ui| column.show_speed(ui, measurement));
                }
            }
            if !host::is_desktop(ui.ctx()) {
                continue;
            }
            cells[2 + self.0.len()].with_layout(Layout::right_to_left(Align::Center), |ui| {
                let button =
                    ui.add_enabled(can_measure, Button::new(RichText::new("Measure").small()).small());
                if button.accessible_name(format!("Measure {scheme} {}", row.operation.name())).clicked() {
                    clicked = Some(*row);
                }
            });
        }
        clicked
    }
}

impl Column<'_> {
    fn show_speed(&self, ui: &mut Ui, measurement: &Measurement) {
        let Measurement { scheme, op, device, size, check, per_second, ceiling_per_second, .. } = measurement;
        let (speed, share, cell) = (rate(*per_second), per_second / ceiling_per_second, ui.max_rect());
        let bar =
            Rect::from_min_size(cell.left_bottom() - vec2(0.0, 3.0), vec2(cell.width().min(110.0), 2.5));
        ui.painter().rect_filled(bar, 1, theme::palette(ui).inset);
        let filled = bar.with_max_x(bar.left() + bar.width() * (share as f32).clamp(0.0, 1.0));
        ui.painter().rect_filled(filled, 1, devices::ink(self.backend).colour(ui));

        let (source, font) = if self.is_recorded {
            ("recorded", egui::FontId::proportional(13.0))
        } else {
            ("yours", theme::strong(13.0))
        };
        ui.spacing_mut().item_spacing.x = 5.0;
        ui.label(RichText::new(&speed).font(font))
            .accessible_name(format!("{scheme} {op} on {}, {source}: {speed} a second", self.backend))
            .on_hover_text(format!(
                "{device}, {source}\nin batches of {size}\ncheck: {check}\nceiling {} a second",
                rate(*ceiling_per_second)
            ));
        ui.add(Label::new(RichText::new(widgets::percent(share)).small().weak()).truncate());
    }
}

/// The name of a GPU in a text such as `cuda:0 (NVIDIA H100)`, or else all of it.
fn name_in(device: &str) -> String {
    device.split_once(" (").map_or(device, |(_, name)| name.strip_suffix(')').unwrap_or(name)).into()
}
