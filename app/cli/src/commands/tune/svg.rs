//! Heatmaps as an SVG picture.

use std::fmt::Write;

use hashgrove_core::text::rate;
use hashgrove_protocol::drawing::{colour, escape_xml, is_light};
use hashgrove_tuner::Header;
use hashgrove_tuner::heatmap::{Cell, Heatmap};

const CELL: (usize, usize) = (56, 26);
/// The offset from a panel's corner to its cells.
const INSET: (usize, usize) = (76, 34);
const FOOT: usize = 62;
const HEADING: usize = 96;
const LEAST_WIDTH: usize = 660;
const PRUNED: &str = "url(#pruned)";
const FAILED: &str = "#f6d5d5";
const UNTRIED: &str = "#ffffff";
const PEAK: &str = r##"fill="none" stroke="#d7191c" stroke-width="2.5" stroke-dasharray="6 3""##;

/// `panels`, two to a row, under a heading that says what was run.
pub fn draw(header: &Header, panels: &[Heatmap]) -> String {
    let size = |panel: &Heatmap| {
        (INSET.0 + CELL.0 * panel.x.values.len().max(5) + 24, INSET.1 + CELL.1 * panel.rows.len() + FOOT)
    };
    let (mut body, mut width, mut top) = (String::new(), LEAST_WIDTH, HEADING);
    for row in panels.chunks(2) {
        let mut left = 0;
        for panel in row {
            _ = writeln!(body, r#"<g transform="translate({left} {top})">{}</g>"#, draw_panel(panel));
            left += size(panel).0;
        }
        width = width.max(left);
        top += row.iter().map(|panel| size(panel).1).max().unwrap_or(0);
    }
    let workload = &header.workload;
    let title = escape_xml(&format!("{} {}", workload.scheme, workload.op));
    let recorded = if header.replayed { " (from a recording)" } else { "" };
    let subtitle = escape_xml(&format!(
        "{}, {}, check: {}{recorded}. A cell is the best over the other knobs.",
        workload.device, workload.backend, workload.check
    ));
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}" viewBox="0 0 {width} {top}" font-family="sans-serif" font-size="12">
<title>{title}</title>
<defs><pattern id="pruned" width="6" height="6" patternUnits="userSpaceOnUse"><rect width="6" height="6" fill="#f2f2f2"/><path d="M0 6L6 0" stroke="#bbbbbb"/></pattern></defs>
<rect width="100%" height="100%" fill="#ffffff"/>
<text x="20" y="28" font-size="18" font-weight="bold">{title}</text>
<text x="20" y="48" fill="#444444">{subtitle}</text>
{}{body}</svg>
"##,
        legend()
    )
}

fn legend() -> String {
    let plain = |fill| format!(r##"fill="{fill}" stroke="#cccccc""##);
    let keys = [
        (20, PEAK.into(), "within 2% of the peak"),
        (200, plain(PRUNED), "pruned"),
        (290, plain(FAILED), "failed"),
        (372, plain(UNTRIED), "untried"),
    ];
    let key = |(x, style, label): (usize, String, &str)| {
        format!(
            "<rect x=\"{x}\" y=\"62\" width=\"22\" height=\"14\" {style}/><text x=\"{}\" y=\"73\">{label}</text>\n",
            x + 29
        )
    };
    keys.map(key).concat()
}

fn draw_panel(panel: &Heatmap) -> String {
    let (columns, rows) = (panel.x.values.len(), panel.rows.len());
    // Values rise to the right and upwards.
    let corner = |row: usize, column: usize| (INSET.0 + column * CELL.0, INSET.1 + (rows - 1 - row) * CELL.1);
    let (mut svg, mut outline) = (String::new(), String::new());
    let heading = escape_xml(&format!("{}: {}, peak {}", panel.stage, panel.unit, rate(panel.range.1)));
    _ = writeln!(svg, r#"<text x="{}" y="22" font-size="13" font-weight="bold">{heading}</text>"#, INSET.0);

    for (row, cells) in panel.rows.iter().enumerate() {
        _ = writeln!(
            svg,
            r#"<text x="{}" y="{}" text-anchor="end">{}</text>"#,
            INSET.0 - 8,
            corner(row, 0).1 + 17,
            panel.y.label(row)
        );
        for (column, cell) in cells.iter().enumerate() {
            let (x, y) = corner(row, column);
            svg += &draw_cell(panel, cell, x, y);
            // Each side of the region that no neighbour shares.
            let (right, bottom) = (x + CELL.0, y + CELL.1);
            for (neighbour, side) in [
                ((row + 1, column), format!("M{x} {y}H{right}")),
                ((row.wrapping_sub(1), column), format!("M{x} {bottom}H{right}")),
                ((row, column.wrapping_sub(1)), format!("M{x} {y}V{bottom}")),
                ((row, column + 1), format!("M{right} {y}V{bottom}")),
            ] {
                if panel.is_near_peak(row, column) && !panel.is_near_peak(neighbour.0, neighbour.1) {
                    outline += &side;
                }
            }
        }
    }
    let (middle, bottom) =
        ((INSET.0 + columns * CELL.0 / 2, INSET.1 + rows * CELL.1 / 2), INSET.1 + rows * CELL.1);
    for column in 0..columns {
        let (x, label) = (corner(0, column).0 + CELL.0 / 2, panel.x.label(column));
        _ = writeln!(svg, r#"<text x="{x}" y="{}" text-anchor="middle">{label}</text>"#, bottom + 17);
    }
    let (x_name, y_name) = (escape_xml(&panel.x.name), escape_xml(&panel.y.name));
    _ = writeln!(
        svg,
        r#"<text x="{}" y="{}" text-anchor="middle" font-style="italic">{x_name}</text>"#,
        middle.0,
        bottom + 36
    );
    _ = writeln!(
        svg,
        r#"<text transform="translate(30 {}) rotate(-90)" text-anchor="middle" font-style="italic">{y_name}</text>"#,
        middle.1
    );
    svg + &format!(r#"<path class="near-peak" d="{outline}" {PEAK}/>"#)
}

fn draw_cell(panel: &Heatmap, cell: &Cell, x: usize, y: usize) -> String {
    let (fill, label, ink, tip) = match cell {
        Cell::Untried => (UNTRIED.into(), String::new(), "#000000", "untried".into()),
        Cell::Pruned(reason) => (PRUNED.into(), String::new(), "#000000", format!("pruned: {reason}")),
        Cell::Failed(reason) => (FAILED.into(), "×".into(), "#a00000", format!("failed: {reason}")),
        Cell::InWholeJob => (UNTRIED.into(), "whole".into(), "#000000", "timed only in the whole job".into()),
        &Cell::Measured(merit) => {
            let level = panel.level(merit);
            let [red, green, blue] = colour(level);
            let tip =
                format!("{} {}, {:.1}% of the peak", rate(merit), panel.unit, 100.0 * merit / panel.range.1);
            (
                format!("#{red:02x}{green:02x}{blue:02x}"),
                rate(merit),
                if is_light(level) { "#000000" } else { "#ffffff" },
                tip,
            )
        }
    };
    format!(
        "<g><title>{}</title><rect x=\"{x}\" y=\"{y}\" width=\"{}\" height=\"{}\" fill=\"{fill}\" stroke=\"#dddddd\" stroke-width=\"0.5\"/>\
         <text x=\"{}\" y=\"{}\" text-anchor=\"middle\" font-size=\"11\" fill=\"{ink}\">{label}</text></g>\n",
        escape_xml(&tip),
        CELL.0,
        CELL.1,
        x + CELL.0 / 2,
        y + 17
    )
}

#[cfg(test)]
mod tests {
    use hashgrove_tuner::Run;

    use super::*;

    #[test]
    fn names_stay_text() {
        let mut run =
            Run::read(hashgrove_assets::run("slh-dsa-sha2-128f-sign").unwrap().text.as_bytes()).unwrap();
        run.header.workload.device = "<script>&\u{7}".into();
        run.header.workload.space.stages.iter_mut().for_each(|stage| stage.name = "</text>".into());
        let picture = draw(&run.header, &Heatmap::usual(&run));
        assert!(picture.contains("&lt;script&gt;&amp; ") && picture.contains("&lt;/text&gt;"));
        assert!(!picture.contains("<script"));
        assert!(picture.contains("class=\"near-peak\" d=\"M"));
    }
}
