//! The frames that every screen is made of.

use egui::{
    Align, CentralPanel, Frame, Key, Layout, Modifiers, Panel, Rect, ScrollArea, Stroke, Ui, UiBuilder, Vec2,
    vec2,
};

use crate::theme::{self, GAP, ROUNDING, SIDE_WIDTH};

/// The least room, in points, that every screen is laid out for.
pub const LEAST_SIZE: Vec2 = vec2(1024.0, 640.0);

/// The controls, on the left.
pub fn side(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let frame = Frame::new().fill(theme::palette(ui).surface);
    Panel::left("side").resizable(false).exact_size(SIDE_WIDTH).frame(frame).show(ui, |ui| {
        scrolled(ui, f32::INFINITY, PageKeys::WithFocus, |ui| {
            _ = Frame::new().inner_margin(12).show(ui, contents)
        });
    });
}

/// The results. `contents` gets the height that they can take without scrolling.
pub fn centre(ui: &mut Ui, contents: impl FnOnce(&mut Ui, f32)) {
    CentralPanel::no_frame().frame(Frame::new().fill(theme::palette(ui).canvas)).show(ui, |ui| {
        let room = ui.available_height() - 2.0 * GAP - 1.0;
        scrolled(ui, f32::INFINITY, PageKeys::Always, |ui| {
            Frame::new().inner_margin(GAP).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = GAP;
                contents(ui, room);
            });
        });
    });
}

/// When an area takes Page Up, Page Down, Home and End.
#[derive(PartialEq)]
pub enum PageKeys {
    /// While the focus is inside it.
    WithFocus,
    /// Whenever no other area has taken them.
    Always,
}

/// An area of at most this `height`, which scrolls with the keyboard's focus.
pub fn scrolled(ui: &mut Ui, height: f32, page_keys: PageKeys, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().id_salt(ui.unique_id()).max_height(height).auto_shrink(false).show(ui, |ui| {
        let focused_so_far = |ui: &Ui| {
            let id = ui.memory(|memory| memory.focused())?;
            let widget = ui.ctx().viewport(|viewport| viewport.this_pass.widgets.get(id).copied())?;
            (widget.layer_id == ui.layer_id()).then_some(widget)
        };
        let is_elsewhere = focused_so_far(ui).is_some();
        contents(ui);
        let focused = focused_so_far(ui).filter(|_| !is_elsewhere);

        let (key, id) = (ui.unique_id().with("focused"), focused.map(|widget| widget.id));
        let has_moved = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(key), id)) != id;
        let is_by_pointer = ui.input(|input| input.pointer.any_down() || input.pointer.any_click());
        if let Some(widget) = focused.filter(|_| has_moved && !is_by_pointer) {
            ui.scroll_to_rect(widget.rect.expand(GAP), None);
        }
        let can_scroll = ui.min_rect().height() > ui.clip_rect().height();
        if can_scroll && (focused.is_some() || page_keys == PageKeys::Always) && !ui.ctx().any_popup_open() {
            turn_pages(ui);
        }
    });
}

fn turn_pages(ui: &Ui) {
    let (page, all) = (0.85 * ui.clip_rect().height(), ui.min_rect().height());
    let is_typing = ui.ctx().text_edit_focused();
    let ends = [(Key::Home, all), (Key::End, -all)].into_iter().filter(|_| !is_typing);
    for (key, distance) in [(Key::PageUp, page), (Key::PageDown, -page)].into_iter().chain(ends) {
        if ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)) {
            ui.scroll_with_delta(vec2(0.0, distance));
        }
    }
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
