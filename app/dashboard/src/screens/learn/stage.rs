//! A lesson's picture: 1000 by 400 units, whatever the size of the window.

use egui::emath::TSTransform;
use egui::{
    Align2, Color32, CursorIcon, FontId, Pos2, Rect, Role, Sense, Shape, Stroke, StrokeKind, Ui, UiBuilder,
    Vec2, WidgetInfo, pos2, vec2,
};

use super::controls;
use crate::theme::{self, Ink};

pub const SIZE: Vec2 = vec2(1000.0, 400.0);

pub const GREEN: Ink = Ink::Series(0);
pub const BLUE: Ink = Ink::Series(1);
pub const ORANGE: Ink = Ink::Series(2);
pub const PINK: Ink = Ink::Series(3);

/// How a box is drawn. They differ in more than colour.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Quiet,
    /// For a value that is absent or not known.
    Dashed,
    Outlined(Ink),
    Solid(Ink),
}

pub struct Stage<'a> {
    ui: &'a mut Ui,
    to_screen: TSTransform,
    unfolded: f32,
    /// Whether the user changed something by clicking or typing in it.
    pub has_changed: bool,
}

pub fn rect(left: f32, top: f32, width: f32, height: f32) -> Rect {
    Rect::from_min_size(pos2(left, top), vec2(width, height))
}

impl<'a> Stage<'a> {
    /// As large as fits in `room`.
    pub fn new(ui: &'a mut Ui, room: Vec2, unfolded: f32) -> Self {
        let (_, room) = ui.allocate_space(room);
        let scale = (room.size() / SIZE).min_elem();
        let to_screen = TSTransform::new((room.center() - scale * SIZE / 2.0).to_vec2(), scale);
        Self { ui, to_screen, unfolded, has_changed: false }
    }

    /// How many of `count` things have appeared so far. The first is there from the start.
    pub fn shown(&self, count: usize) -> usize {
        ((self.unfolded * count as f32) as usize + 1).min(count)
    }

    pub fn text(&self, at: Pos2, align: Align2, size: f32, ink: Ink, text: impl ToString) {
        self.write(at, align, FontId::proportional(size), ink.colour(self.ui), text);
    }

    /// Writes `text` from `x` rightwards, in the usual size.
    pub fn label(&self, x: f32, y: f32, ink: Ink, text: impl ToString) {
        self.text(pos2(x, y), Align2::LEFT_CENTER, 15.0, ink, text);
    }

    /// Centred, and smaller.
    pub fn note(&self, at: Pos2, ink: Ink, text: impl ToString) {
        self.text(at, Align2::CENTER_CENTER, 13.0, ink, text);
    }

    /// Writes `text` from `at` rightwards, with all letters equally wide.
    pub fn digits(&self, at: Pos2, size: f32, ink: Ink, text: &str) {
        self.write(at, Align2::LEFT_CENTER, FontId::monospace(size), ink.colour(self.ui), text);
    }

    /// What the picture comes to. Screen readers get this too.
    pub fn headline(&self, at: Pos2, align: Align2, ink: Ink, text: &str) {
        let place = self.write(at, align, theme::strong(18.0), ink.colour(self.ui), text);
        let response =
            self.ui.interact(place, self.ui.scope_id().with((at.x as i32, at.y as i32)), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    }

    /// The [headline](Self::headline) below the picture.
    pub fn verdict(&self, ink: Ink, text: &str) {
        self.headline(pos2(500.0, 384.0), Align2::CENTER_CENTER, ink, text);
    }

    fn write(&self, at: Pos2, align: Align2, mut font: FontId, colour: Color32, text: impl ToString) -> Rect {
        font.size = (font.size * self.to_screen.scaling).round().max(1.0);
        self.ui.painter().text(self.to_screen * at, align, text, font, colour)
    }

    pub fn line(&self, ends: [Pos2; 2], width: f32, ink: Ink) {
        let colour = if ink == Ink::Weak { self.faint() } else { ink.colour(self.ui) };
        self.ui
            .painter()
            .line_segment(ends.map(|end| self.to_screen * end), (width * self.to_screen.scaling, colour));
    }

    pub fn arrow(&self, from: Pos2, to: Pos2, ink: Ink) {
        let back = (from - to).normalized() * 7.0;
        for end in [from, to + back + back.rot90() * 0.6, to + back - back.rot90() * 0.6] {
            self.line([end, to], 1.8, ink);
        }
    }

    fn faint(&self) -> Color32 {
        theme::palette(self.ui).surface.lerp_to_gamma(Ink::Weak.colour(self.ui), 0.55)
    }

    /// A box with a value in it, as large as fits.
    pub fn cell(&self, place: Rect, look: Look, text: &str) {
        let (palette, painter, scale) = (theme::palette(self.ui), self.ui.painter(), self.to_screen.scaling);
        let (fill, border, colour) = match look {
            Look::Quiet => (palette.inset, Stroke::new(1.0, palette.line), palette.text),
            Look::Dashed => (palette.surface, Stroke::NONE, palette.weak),
            Look::Outlined(ink) => {
                (ink.wash(self.ui), Stroke::new(1.6 * scale, ink.colour(self.ui)), palette.text)
            }
            Look::Solid(ink) => (ink.colour(self.ui), Stroke::NONE, palette.surface),
        };
        let (on_screen, rounding) =
            (self.to_screen * place, (place.size().min_elem() / 6.0).min(5.0) * scale);
        painter.rect(on_screen, rounding, fill, border, StrokeKind::Inside);
        if look == Look::Dashed {
            let corners = [
                on_screen.left_top(),
                on_screen.right_top(),
                on_screen.right_bottom(),
                on_screen.left_bottom(),
                on_screen.left_top(),
            ];
            painter.extend(Shape::dashed_line(&corners, (1.0, palette.weak), 4.0 * scale, 3.0 * scale));
        }
        let size = ((place.width() - 6.0) / (0.62 * text.chars().count() as f32))
            .min(18.0)
            .min(place.height() - 3.0);
        self.write(place.center(), Align2::CENTER_CENTER, FontId::monospace(size), colour, text);
    }

    /// A plain patch, for things too small and too many to be boxes. With no ink, it is empty.
    pub fn patch(&self, place: Rect, ink: Option<Ink>) {
        let colour = ink.map_or(theme::palette(self.ui).inset, |ink| ink.colour(self.ui));
        self.ui.painter().rect_filled(self.to_screen * place, 0.0, colour);
    }

    pub fn dot(&self, at: Pos2, radius: f32, ink: Ink) {
        self.ui.painter().circle_filled(
            self.to_screen * at,
            radius * self.to_screen.scaling,
            ink.colour(self.ui),
        );
    }

    /// Fills `place` with the heatmap's colour for that `share` of the peak.
    pub fn heat(&self, place: Rect, share: f64) {
        self.ui.painter().rect_filled(self.to_screen * place, 2.0, theme::heat(share));
    }

    /// A row that says what each look means.
    pub fn legend(&self, mut x: f32, y: f32, entries: &[(Look, &str)]) {
        for &(look, meaning) in entries {
            self.cell(rect(x, y - 7.0, 18.0, 14.0), look, "");
            let written = self.write(
                pos2(x + 25.0, y),
                Align2::LEFT_CENTER,
                FontId::proportional(14.0),
                Ink::Plain.colour(self.ui),
                meaning,
            );
            x += 50.0 + written.width() / self.to_screen.scaling;
        }
    }

    /// Makes `place` a button of that name.
    pub fn is_clicked(&mut self, place: Rect, name: &str) -> bool {
        let response =
            self.ui.interact(self.to_screen * place, self.ui.scope_id().with(name), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
        if response.hovered() || response.has_focus() {
            self.ui.painter().rect_stroke(
                response.rect,
                5.0,
                (1.5, Ink::Plain.colour(self.ui)),
                StrokeKind::Outside,
            );
        }
        let is_clicked = response.on_hover_cursor(CursorIcon::PointingHand).clicked();
        self.has_changed |= is_clicked;
        is_clicked
    }

    /// The column and row that were clicked in a grid of `cells`. A slider must do the same for the keyboard.
    pub fn picked(&mut self, place: Rect, cells: [usize; 2]) -> Option<[usize; 2]> {
        let response =
            self.ui.interact(self.to_screen * place, self.ui.scope_id().with("grid"), Sense::CLICK);
        let response = response.on_hover_cursor(CursorIcon::PointingHand);
        let at = response.interact_pointer_pos().filter(|_| response.clicked())?;
        self.has_changed = true;
        let share = (at - response.rect.min) / response.rect.size();
        Some([0, 1].map(|axis| ((share[axis] * cells[axis] as f32) as usize).min(cells[axis] - 1)))
    }

    /// A field to type in. Returns whether it changed.
    pub fn edit(&mut self, place: Rect, name: &str, text: &mut String) -> bool {
        let field = controls::field(text).font(FontId::proportional((15.0 * self.to_screen.scaling).round()));
        let mut inside = self.ui.new_child(UiBuilder::new().id_salt(name).max_rect(self.to_screen * place));
        let has_changed = inside.add(field).accessible_name(name).changed();
        self.has_changed |= has_changed;
        has_changed
    }
}
