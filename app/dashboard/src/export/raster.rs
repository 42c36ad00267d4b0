//! egui's triangles as a PNG, drawn on the CPU so that exporting needs neither the window nor a GPU.

use egui::epaint::{ClippedShape, Primitive, Vertex};
use egui::{Color32, ColorImage, Context, Pos2, Rect, Vec2, pos2};

pub fn draw(context: &Context, size: Vec2, shapes: Vec<ClippedShape>) -> Vec<u8> {
    let (scale, glyphs) = (context.pixels_per_point(), context.fonts(|fonts| fonts.image()));
    let (width, height) = ((size.x * scale) as usize, (size.y * scale) as usize);
    let mut image = ColorImage::filled([width, height], Color32::BLACK);
    for clipped in context.tessellate(shapes, scale) {
        let Primitive::Mesh(mesh) = clipped.primitive else { continue };
        let clip = clipped.clip_rect.intersect(Rect::from_min_size(Pos2::ZERO, size)) * scale;
        for corners in mesh.triangles() {
            let corners = corners.map(|index| mesh.vertices[index as usize]);
            fill(
                &mut image,
                clip,
                corners.map(|corner| Vertex { pos: corner.pos * scale, ..corner }),
                &glyphs,
            );
        }
    }

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(image.as_raw()));
    written.expect("it writes to memory");
    bytes
}

fn fill(image: &mut ColorImage, clip: Rect, corners: [Vertex; 3], glyphs: &ColorImage) {
    // Off the pixels' very centres, so that an edge which two triangles share falls to one of them.
    const SAMPLE: Vec2 = Vec2::new(0.503, 0.507);
    let [a, b, c] = corners.map(|corner| corner.pos);
    let area = |a: Pos2, b: Pos2, c: Pos2| (b - a).dot((c - a).rot90());
    let bounds = Rect::from_points(&[a, b, c]).intersect(clip);
    for y in bounds.top() as usize..bounds.bottom().ceil() as usize {
        for x in bounds.left() as usize..bounds.right().ceil() as usize {
            let at = pos2(x as f32, y as f32) + SAMPLE;
            let weights = [area(at, b, c), area(a, at, c), area(a, b, at)].map(|part| part / area(a, b, c));
            if !weights.iter().all(|weight| (0.0..=1.0).contains(weight)) {
                continue;
            }
            let mixed =
                |part: &dyn Fn(&Vertex) -> f32| (0..3).map(|i| weights[i] * part(&corners[i])).sum::<f32>();
            let texel = |along: f32, count: usize| ((along * count as f32) as usize).min(count - 1);
            let glyph = glyphs
                [(texel(mixed(&|v| v.uv.x), glyphs.width()), texel(mixed(&|v| v.uv.y), glyphs.height()))];
            let [red, green, blue, alpha] = [0, 1, 2, 3].map(|i| mixed(&|v| v.color[i].into()).round() as u8);
            let colour = Color32::from_rgba_premultiplied(red, green, blue, alpha) * glyph;
            image[(x, y)] = image[(x, y)].blend(colour);
        }
    }
}
