//! Small things that look the same on every screen.

use egui::{
    Align2, Button, Color32, Frame, Label, Response, RichText, Role, Sense, TextEdit, TextStyle,
    TextWrapMode, Ui, WidgetInfo, WidgetText, vec2,
};
pub use hashgrove_core::text::counted;

pub use crate::drop_down::drop_down;
use crate::layout;
use crate::theme::{self, Ink, ROUNDING};

/// The least size of a button that starts or ends something.
pub const BUTTON: egui::Vec2 = vec2(84.0, 28.0);

pub fn title(ui: &mut Ui, text: &str) -> Response {
    ui.add(Label::new(RichText::new(text).font(theme::strong(13.0))).truncate())
}

pub fn caption(ui: &mut Ui, text: &str) -> Response {
    ui.label(RichText::new(text).small().weak())
}

/// A word on how something stands.
pub fn badge(ui: &mut Ui, ink: Ink, text: &str) {
    let (word, padding) =
        (ui.painter().layout_no_wrap(text.into(), theme::strong(11.0), ink.colour(ui)), vec2(7.0, 2.0));
    let (rect, response) = ui.allocate_exact_size(word.size() + 2.0 * padding, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    ui.painter().rect_filled(rect, ROUNDING, ink.wash(ui));
    ui.painter().galley(rect.min + padding, word, ink.colour(ui));
}

/// A sentence that must not be missed.
pub fn banner(ui: &mut Ui, ink: Ink, text: &str) {
    Frame::new().fill(ink.wash(ui)).corner_radius(ROUNDING).inner_margin(8).show(ui, |ui| {
        ui.take_available_width();
        ui.add(Label::new(RichText::new(text).color(ink.colour(ui))).wrap());
    });
}

/// Figures under their names, spread over the width. The figures are `size` high, or less if they would not fit.
pub fn stats(ui: &mut Ui, size: f32, all: &[(String, String, Ink)]) {
    const LEAST_GAP: f32 = 8.0;
    let width =
        |text: &String, font| ui.painter().layout_no_wrap(text.clone(), font, Color32::WHITE).size().x.ceil();
    let widths_at = |size| {
        Vec::from_iter(
            all.iter()
                .map(|(name, value, _)| width(name, theme::small()).max(width(value, theme::strong(size)))),
        )
    };
    let slack = |size| (ui.available_width() - widths_at(size).iter().sum::<f32>()) / all.len() as f32;
    let size = if slack(size) < LEAST_GAP { 13.0 } else { size };
    let (widths, gap) = (widths_at(size), slack(size).min(56.0));
    let (id, mut rect) = ui.allocate_space(vec2(ui.available_width(), 16.0 + 1.2 * size));
    for ((name, value, ink), width) in all.iter().zip(widths) {
        ui.painter().text(rect.min, Align2::LEFT_TOP, name, theme::small(), Ink::Weak.colour(ui));
        ui.painter().text(
            rect.left_bottom(),
            Align2::LEFT_BOTTOM,
            value,
            theme::strong(size),
            ink.colour(ui),
        );
        let response = ui.interact(rect.with_max_x(rect.left() + width), id.with(name), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{name} {value}")));
        rect.min.x += width + gap;
    }
}

/// What a screen says before it has results.
pub fn nothing_yet(ui: &mut Ui, heading: &str, text: &str) {
    layout::card(ui, |ui| {
        ui.vertical_centered(|ui| {
            ui.add_space(56.0);
            ui.heading(heading);
            ui.allocate_ui(vec2(460.0, 0.0), |ui| ui.weak(text));
            ui.add_space(56.0);
        })
    });
}

/// The one thing to do next.
pub fn primary(ui: &mut Ui, text: &str, is_enabled: bool) -> bool {
    let palette = theme::palette(ui);
    let text = RichText::new(text).font(theme::strong(13.0)).color(palette.on_accent);
    let button = ui.add_enabled(is_enabled, Button::new(text).fill(palette.accent).min_size(BUTTON));
    if button.has_focus() {
        ui.painter().rect_stroke(button.rect, ROUNDING, (2.0, palette.text), egui::StrokeKind::Outside);
    }
    button.clicked()
}

/// A button beside the [primary] one.
pub fn secondary(ui: &mut Ui, text: &str, is_enabled: bool) -> Response {
    ui.add_enabled(is_enabled, Button::new(text).min_size(vec2(0.0, BUTTON.y)))
}

/// A share as a whole percentage.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// How far `own` is above `other`, such as `+3.5%`.
pub fn gain(own: f64, other: f64) -> String {
    match own / other {
        factor @ 10.0.. => format!("×{factor:.0}"),
        factor => format!("{:+.1}%", 100.0 * (factor - 1.0)),
    }
}

/// A list's entry, across the side panel, with any `detail` below its name.
pub fn entry(ui: &mut Ui, is_chosen: bool, name: &str, detail: Option<&str>) -> Response {
    let height = if detail.is_some() { 40.0 } else { 26.0 };
    let button = ui.add(Button::selectable(is_chosen, "").min_size(vec2(ui.available_width(), height)));
    let inside = button.rect.shrink2(vec2(10.0, 5.0));
    for (text, anchor) in [
        Some((RichText::new(name), Align2::LEFT_TOP)),
        detail.map(|text| (RichText::new(text).small().weak(), Align2::LEFT_BOTTOM)),
    ]
    .into_iter()
    .flatten()
    {
        let text = WidgetText::from(text).into_galley(
            ui,
            Some(TextWrapMode::Truncate),
            inside.width(),
            TextStyle::Body,
        );
        ui.painter().galley(
            anchor.align_size_within_rect(text.size(), inside).min,
            text,
            Ink::Plain.colour(ui),
        );
    }
    button.accessible_name(name)
}

/// `field` under its name.
pub fn named(ui: &mut Ui, name: &str, field: impl FnOnce(&mut Ui) -> Response) {
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let label = caption(ui, name);
        field(ui).labelled_by(label.id);
    });
}

/// A drop-down list that sets `value` to one of `options`, under the caption `name`.
pub fn choice<T: PartialEq + Clone>(ui: &mut Ui, name: &str, value: &mut T, options: &[(T, String)]) {
    named(ui, name, |ui| drop_down(ui, name, ui.available_width(), value, options));
}

pub fn text_field(ui: &mut Ui, name: &str, text: &mut String, hint: &str) {
    named(ui, name, |ui| ui.add(line_of(text, hint)));
}

pub fn line_of<'a>(text: &'a mut String, hint: &str) -> TextEdit<'a> {
    TextEdit::singleline(text).hint_text(hint.to_owned()).desired_width(f32::INFINITY).margin(vec2(8.0, 4.0))
}
