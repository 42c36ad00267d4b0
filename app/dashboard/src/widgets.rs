//! Small things that look the same on every screen.

use egui::{Button, ComboBox, Frame, Label, Response, RichText, TextEdit, Ui, vec2};

pub use hashgrove::unstable::counted;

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
    let (rect, response) = ui.allocate_exact_size(word.size() + 2.0 * padding, egui::Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, text));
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

/// A figure under its name.
pub fn stat(ui: &mut Ui, name: &str, value: &str, ink: Ink) {
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.add(Label::new(RichText::new(name).small().weak()).truncate());
        ui.add(Label::new(RichText::new(value).font(theme::strong(17.0)).color(ink.colour(ui))).truncate());
    });
}

/// What a screen says before it has results.
pub fn nothing_yet(ui: &mut Ui, heading: &str, text: &str) {
    layout::card(ui, |ui| {
        ui.vertical_centered(|ui| {
            ui.add_space(56.0);
            ui.heading(heading);
            ui.set_max_width(ui.available_width().min(460.0));
            ui.weak(text);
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

/// One of a list, across the side panel.
pub fn entry(ui: &mut Ui, is_chosen: bool, text: &str) -> bool {
    let button = Button::selectable(is_chosen, (text, egui::Atom::grow())).truncate();
    ui.add(button.min_size(vec2(ui.available_width(), 26.0))).clicked()
}

/// `field` under its name.
pub fn named(ui: &mut Ui, name: &str, field: impl FnOnce(&mut Ui) -> Response) {
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let label = caption(ui, name);
        field(ui).labelled_by(label.id);
    });
}

/// One of `options`, under its name.
pub fn choice<T: PartialEq + Clone>(ui: &mut Ui, name: &str, value: &mut T, options: &[(T, String)]) {
    named(ui, name, |ui| drop_down(ui, name, ui.available_width(), value, options));
}

pub fn drop_down<T: PartialEq + Clone>(
    ui: &mut Ui,
    name: &str,
    width: f32,
    value: &mut T,
    options: &[(T, String)],
) -> Response {
    let shown = options.iter().find(|(own, _)| own == value).map_or("none", |(_, text)| text);
    let list = ComboBox::from_id_salt(name).width(width).truncate().selected_text(shown);
    let list = ui.allocate_ui(vec2(width, ui.spacing().interact_size.y), |ui| {
        list.show_ui(ui, |ui| {
            options.iter().for_each(|(own, text)| _ = ui.selectable_value(value, own.clone(), text));
        })
    });
    list.inner.response.accessible_name(name)
}

pub fn text_field(ui: &mut Ui, name: &str, text: &mut String, hint: &str) {
    named(ui, name, |ui| ui.add(line_of(text, hint)));
}

pub fn line_of<'a>(text: &'a mut String, hint: &str) -> TextEdit<'a> {
    TextEdit::singleline(text).hint_text(hint.to_owned()).desired_width(f32::INFINITY).margin(vec2(8.0, 4.0))
}
