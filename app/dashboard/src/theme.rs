//! Every colour, font and spacing, named once.

use std::sync::Arc;

use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Stroke, Style, TextStyle,
    Theme, Ui, vec2,
};

/// Between cards, and around them.
pub const GAP: f32 = 10.0;
pub const SIDE_WIDTH: f32 = 244.0;
pub const ROUNDING: u8 = 6;

const STRONG: &str = "strong";

pub struct Palette {
    /// Behind the cards.
    pub canvas: Color32,
    /// Cards and bars.
    pub surface: Color32,
    /// Fields, and buttons at rest.
    pub inset: Color32,
    pub line: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    pub caution: Color32,
    pub danger: Color32,
    /// The colours of data series: Okabe and Ito's, whose hues colour-blind people can tell apart.
    series: [Color32; 4],
}

const fn rgb(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

static DARK: Palette = Palette {
    canvas: rgb(0x0e1013),
    surface: rgb(0x181b20),
    inset: rgb(0x242931),
    line: rgb(0x2e343d),
    text: rgb(0xe8eaed),
    weak: rgb(0x9aa4b1),
    accent: rgb(0x43c79a),
    on_accent: rgb(0x06231a),
    caution: rgb(0xf0b347),
    danger: rgb(0xff8273),
    series: [rgb(0x43c79a), rgb(0x56b4e9), rgb(0xe69f00), rgb(0xd98cb8)],
};

static LIGHT: Palette = Palette {
    canvas: rgb(0xf0f2f5),
    surface: rgb(0xffffff),
    inset: rgb(0xeceff3),
    line: rgb(0xd9dee5),
    text: rgb(0x171b21),
    weak: rgb(0x59636f),
    accent: rgb(0x007a58),
    on_accent: rgb(0xffffff),
    caution: rgb(0x945b00),
    danger: rgb(0xbd2c1a),
    series: [rgb(0x008a64), rgb(0x0072b2), rgb(0xc46f00), rgb(0xb0508a)],
};

pub fn palette(ui: &Ui) -> &'static Palette {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

/// A colour by what it means, so that a figure is the same data in either theme.
#[derive(Clone, Copy, PartialEq)]
pub enum Ink {
    Series(usize),
    Plain,
    Weak,
    Good,
    Caution,
    Danger,
}

impl Ink {
    pub fn colour(self, ui: &Ui) -> Color32 {
        let palette = palette(ui);
        match self {
            Self::Series(index) => palette.series[index % palette.series.len()],
            Self::Plain => palette.text,
            Self::Weak => palette.weak,
            Self::Good => palette.accent,
            Self::Caution => palette.caution,
            Self::Danger => palette.danger,
        }
    }

    /// A wash of it, to write on in the colour itself.
    pub fn wash(self, ui: &Ui) -> Color32 {
        palette(ui).surface.lerp_to_gamma(self.colour(ui), 0.13)
    }
}

/// The heatmap's scale, from 0 to 1.
pub fn heat(level: f64) -> Color32 {
    let [red, green, blue] = hashgrove_protocol::drawing::colour(level);
    Color32::from_rgb(red, green, blue)
}

/// Around the cells near the peak, which are yellow in either theme.
pub const NEAR_PEAK: Stroke = Stroke { width: 2.5, color: rgb(0xe8352e) };

pub fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(STRONG.into()))
}

pub fn small() -> FontId {
    FontId::proportional(11.0)
}

/// Gives `context` the dashboard's fonts and both of its themes, from the next frame on.
pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (name, bytes, family) in [
        ("Inter", hashgrove_assets::REGULAR_FONT, FontFamily::Proportional),
        ("Inter SemiBold", hashgrove_assets::STRONG_FONT, FontFamily::Name(STRONG.into())),
    ] {
        fonts.font_data.insert(name.into(), Arc::new(FontData::from_static(bytes)));
        fonts.families.insert(family, [vec![name.into()], fallbacks.clone()].concat());
    }
    context.set_fonts(fonts);
    context.style_mut_of(Theme::Dark, |style| restyle(style, &DARK));
    context.style_mut_of(Theme::Light, |style| restyle(style, &LIGHT));
}

fn restyle(style: &mut Style, palette: &Palette) {
    style.text_styles.extend([
        (TextStyle::Small, small()),
        (TextStyle::Body, FontId::proportional(13.0)),
        (TextStyle::Button, FontId::proportional(13.0)),
        (TextStyle::Heading, strong(17.0)),
        (TextStyle::Monospace, FontId::monospace(11.5)),
    ]);
    let spacing = &mut style.spacing;
    (spacing.item_spacing, spacing.button_padding) = (vec2(8.0, 6.0), vec2(10.0, 4.0));
    (spacing.interact_size.y, spacing.combo_height, spacing.tooltip_width) = (24.0, 420.0, 340.0);
    spacing.scroll = egui::style::ScrollStyle::thin();
    style.interaction.tooltip_delay = 0.1;

    let visuals = &mut style.visuals;
    (visuals.panel_fill, visuals.window_fill) = (palette.surface, palette.surface);
    (visuals.extreme_bg_color, visuals.faint_bg_color) = (palette.canvas, palette.inset);
    (visuals.weak_text_color, visuals.slider_trailing_fill) = (Some(palette.weak), true);
    visuals.window_stroke = Stroke::new(1.0, palette.line);
    visuals.selection.bg_fill = palette.surface.lerp_to_gamma(palette.accent, 0.25);
    visuals.selection.stroke = Stroke::new(1.0, palette.text);
    // A blinking cursor would keep an idle window drawing.
    visuals.text_cursor.blink = false;

    let widgets = &mut visuals.widgets;
    // The active look is also that of the keyboard's focus.
    for (widget, fill, border) in [
        (&mut widgets.noninteractive, palette.surface, palette.line),
        (&mut widgets.inactive, palette.inset, palette.line),
        (&mut widgets.hovered, palette.line, palette.weak),
        (&mut widgets.active, palette.line, palette.accent),
        (&mut widgets.open, palette.line, palette.weak),
    ] {
        (widget.bg_fill, widget.weak_bg_fill, widget.expansion) = (fill, fill, 0.0);
        (widget.bg_stroke, widget.fg_stroke.color) = (Stroke::new(1.0, border), palette.text);
        widget.corner_radius = CornerRadius::same(ROUNDING - 1);
    }
}
