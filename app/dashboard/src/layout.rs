//! The frames that every screen is made of.

use egui::{Align, CentralPanel, Frame, Layout, Panel, Rect, ScrollArea, Stroke, Ui, UiBuilder, vec2};

use crate::theme::{self, GAP, ROUNDING, SIDE_WIDTH};

/// The controls, on the left.
pub fn side(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let frame = Frame::new().fill(theme::palette(ui).surface);
    Panel::left("side").resizable(false).exact_size(SIDE_WIDTH).frame(frame).show(ui, |ui| {
        ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| Frame::new().inner_margin(12).show(ui, contents));
    });
}

/// The results. `contents` gets the height that they can take without scrolling.
pub fn centre(ui: &mut Ui, contents: impl FnOnce(&mut Ui, f32)) {
    CentralPanel::no_frame().frame(Frame::new().fill(theme::palette(ui).canvas)).show(ui, |ui| {
        let room = ui.available_height() - 2.0 * GAP - 1.0;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            Frame::new().inner_margin(GAP).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = GAP;
                contents(ui, room);
            })
        });
    });
}

/// What is left of `room`, below all that `ui` holds so far.
pub fn rest_of(ui: &Ui, room: f32) -> f32 {
    room - (ui.cursor().top() - ui.max_rect().top())
}

/// A card that is as wide as it can be, and as tall as its contents.
pub fn card<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let palette = theme::palette(ui);
    let frame = Frame::new().fill(palette.surface).stroke(Stroke::new(1.0, palette.line));
    let shown = frame.corner_radius(ROUNDING).inner_margin(10).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 5.0;
        ui.take_available_width();
        contents(ui)
    });
    shown.inner
}

/// Places side by side, each with its share of the width.
pub fn across(ui: &mut Ui, height: f32, shares: &[f32]) -> Vec<Ui> {
    let (_, whole) = ui.allocate_space(vec2(ui.available_width(), height));
    let unit = (whole.width() + GAP) / shares.iter().sum::<f32>();
    let mut corner = whole.min;
    let place = |share: &f32| {
        let rect = Rect::from_min_size(corner, vec2(share * unit - GAP, height));
        corner.x += share * unit;
        ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::top_down(Align::Min)))
    };
    shares.iter().map(place).collect()
}

/// One place, as wide as it can be.
pub fn band(ui: &mut Ui, height: f32) -> Ui {
    across(ui, height, &[1.0]).remove(0)
}
