//! The shapes that figures are drawn with, as SVG.

use std::fmt::Write;

use egui::epaint::{ClippedShape, ColorMode, TextShape};
use egui::{Color32, FontFamily, Pos2, Shape, Stroke, Vec2};
use hashgrove_protocol::drawing::escape_xml;

pub fn draw(title: &str, size: Vec2, shapes: &[ClippedShape]) -> String {
    let (title, Vec2 { x: width, y: height }) = (escape_xml(title), size);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"Inter, sans-serif\">\n<title>{title}</title>\n"
    );
    shapes.iter().for_each(|clipped| add(&mut svg, &clipped.shape));
    svg + "</svg>\n"
}

fn add(svg: &mut String, shape: &Shape) {
    let line = |points: &[Pos2], stroke: Stroke| {
        let points: Vec<_> = points.iter().map(|point| format!("{:.2},{:.2}", point.x, point.y)).collect();
        format!(r#"<polyline points="{}" {}/>"#, points.join(" "), paint(Color32::TRANSPARENT, stroke))
    };
    let element = match shape {
        Shape::Vec(shapes) => return shapes.iter().for_each(|shape| add(svg, shape)),
        Shape::Text(text) => return add_text(svg, text),
        Shape::LineSegment { points, stroke } => line(points, *stroke),
        Shape::Path(path) => match path.stroke.color {
            ColorMode::Solid(colour) => line(&path.points, Stroke::new(path.stroke.width, colour)),
            ColorMode::UV(_) => return,
        },
        Shape::Circle(circle) => {
            let (Pos2 { x, y }, paint) = (circle.center, paint(circle.fill, circle.stroke));
            format!(r#"<circle cx="{x:.2}" cy="{y:.2}" r="{}" {paint}/>"#, circle.radius)
        }
        Shape::Rect(shape) => {
            let rect = shape.rect.shrink(shape.stroke.width / 2.0);
            let (Pos2 { x, y }, Vec2 { x: width, y: height }) = (rect.min, rect.size().max(Vec2::ZERO));
            let (radius, paint) = (shape.corner_radius.nw, paint(shape.fill, shape.stroke));
            format!(
                r#"<rect x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}" rx="{radius}" {paint}/>"#
            )
        }
        _ => return,
    };
    _ = writeln!(svg, "{element}");
}

/// Each row is held to its width, since a reader may have other fonts.
fn add_text(svg: &mut String, text: &TextShape) {
    let Some(format) = text.galley.job.sections.first().map(|section| &section.format) else { return };
    let own_colour = if format.color == Color32::PLACEHOLDER { text.fallback_color } else { format.color };
    let fill = colour("fill", text.override_text_color.unwrap_or(own_colour));
    let weight = if matches!(format.font_id.family, FontFamily::Name(_)) { 600 } else { 400 };
    let (Pos2 { x, y }, degrees, size) = (text.pos, text.angle.to_degrees(), format.font_id.size);
    for row in &text.galley.rows {
        let Some(start) = row.glyphs.first().map(|glyph| row.pos + glyph.pos.to_vec2()) else { continue };
        _ = writeln!(
            svg,
            "<text transform=\"translate({x:.2} {y:.2}) rotate({degrees:.0})\" x=\"{:.2}\" y=\"{:.2}\" \
             textLength=\"{:.2}\" font-size=\"{size:.1}\" font-weight=\"{weight}\" {fill}>{}</text>",
            start.x,
            start.y,
            row.size.x,
            escape_xml(&row.text())
        );
    }
}

fn paint(fill: Color32, stroke: Stroke) -> String {
    format!(r#"{} {} stroke-width="{}""#, colour("fill", fill), colour("stroke", stroke.color), stroke.width)
}

fn colour(part: &str, colour: Color32) -> String {
    match colour.to_srgba_unmultiplied() {
        [.., 0] => format!(r#"{part}="none""#),
        [red, green, blue, 255] => format!(r##"{part}="#{red:02x}{green:02x}{blue:02x}""##),
        [red, green, blue, alpha] => {
            format!(
                r##"{part}="#{red:02x}{green:02x}{blue:02x}" {part}-opacity="{:.2}""##,
                f32::from(alpha) / 255.0
            )
        }
    }
}
