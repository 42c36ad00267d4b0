//! What the commands and the window share when they draw a run, so that it looks the same in both.

/// The colour of a heatmap's `level`, from 0 to 1, on the viridis scale, which colour-blind people can read.
pub fn colour(level: f64) -> [u8; 3] {
    colorous::VIRIDIS.eval_continuous(level).as_array()
}

/// Whether black text reads better than white on the [`colour`] of `level`.
pub fn is_light(level: f64) -> bool {
    level > 0.55
}

/// Escapes `text` for SVG, whatever a recording put in it. XML has no way to write most control characters.
pub fn escape_xml(text: &str) -> String {
    let is_unwritable = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(is_unwritable, " ")
}
