//! A figure's SVG as a PNG, drawn on the CPU so that exporting needs neither the window nor a GPU.

use egui::FontDefinitions;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::Source;
use resvg::usvg::{Options, Tree};

const PIXELS_PER_POINT: f32 = 2.0;

/// Renders an `svg` that [`super::svg::draw`] wrote, in the window's own fonts.
pub fn render(svg: &str) -> Vec<u8> {
    let mut options = Options::default();
    let fonts = options.fontdb_mut();
    fonts.load_font_data(hashgrove_assets::REGULAR_FONT.into());
    fonts.load_font_data(hashgrove_assets::STRONG_FONT.into());
    for fallback in FontDefinitions::default().font_data.values() {
        fonts.load_font_source(Source::Binary(fallback.font.clone()));
    }
    let tree = Tree::from_str(svg, &options).expect("its text is escaped, and its markup is ours");
    let size = tree.size().to_int_size().scale_by(PIXELS_PER_POINT).expect("the picture has a size");
    let mut pixels = Pixmap::new(size.width(), size.height()).expect("the picture has a size");
    resvg::render(&tree, Transform::from_scale(PIXELS_PER_POINT, PIXELS_PER_POINT), &mut pixels.as_mut());
    pixels.encode_png().expect("it writes to memory")
}
