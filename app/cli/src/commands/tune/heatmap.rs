//! Heatmaps in text. Colour adds to the figures, and is left out where it cannot be shown.

use std::fmt::Write;
use std::io;

use anstream::{AutoStream, ColorChoice};
use hashgrove_core::text::rate;
use hashgrove_protocol::drawing::{colour, is_light};
use hashgrove_tuner::heatmap::{Cell, Heatmap};

use crate::console::one_line;

pub fn draw(panels: &[Heatmap]) -> String {
    let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let mut text = String::new();
    for panel in panels {
        let (stage, x, y) = (one_line(panel.stage), one_line(&panel.x.name), one_line(&panel.y.name));
        _ = writeln!(text, "\n{stage}: % of its peak, {} {}", rate(panel.range.1), panel.unit);
        for (row, cells) in panel.rows.iter().enumerate().rev() {
            let name = if row + 1 == panel.rows.len() { &y } else { "" };
            let cells = cells
                .iter()
                .enumerate()
                .map(|(column, cell)| draw_cell(panel, cell, panel.is_near_peak(row, column), has_colour));
            _ = writeln!(
                text,
                "{}",
                format!("{name:>16} {:>5} {}", panel.y.label(row), cells.collect::<String>()).trim_end()
            );
        }
        let labels: String =
            (0..panel.x.values.len()).map(|column| format!("{:>5} ", panel.x.label(column))).collect();
        _ = writeln!(text, "{:23}{labels} {x}", "");
    }
    if !panels.is_empty() {
        text += "\nA cell is the best over the other knobs: [within 2% of the peak], . pruned, x failed,\nw timed only in the whole job, blank untried.\n";
    }
    text
}

fn draw_cell(panel: &Heatmap, cell: &Cell, is_near_peak: bool, has_colour: bool) -> String {
    let merit = match *cell {
        Cell::Untried => return " ".repeat(6),
        Cell::Pruned(_) => return "    . ".into(),
        Cell::Failed(_) => return "    x ".into(),
        Cell::InWholeJob => return "    w ".into(),
        Cell::Measured(merit) => merit,
    };
    let percent = (merit / panel.range.1 * 100.0).floor();
    let figure = format!("{:>6}", if is_near_peak { format!("[{percent}]") } else { format!("{percent} ") });
    let level = panel.level(merit);
    let ([red, green, blue], ink) = (colour(level), if is_light(level) { 30 } else { 97 });
    if has_colour { format!("\x1b[{ink};48;2;{red};{green};{blue}m{figure}\x1b[0m") } else { figure }
}
