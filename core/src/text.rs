//! Text that the command line and the dashboard both show.

use std::fmt::Display;

/// Escapes control characters, so that a file's name cannot forge a line of results or steer the terminal.
pub fn one_line(text: impl Display) -> String {
    let escaped = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    let text = text.to_string();
    if text.contains(char::is_control) { text.chars().map(escaped).collect() } else { text }
}

/// `1 file`, `10,000 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `10,000`.
pub fn grouped(count: usize) -> String {
    let digits = count.to_string();
    Vec::from_iter(digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy)).join(",")
}

/// A rate with three significant digits and a prefix: `152 k`, `3.71 M`.
pub fn rate(value: f64) -> String {
    // Rounded first, so that 999.7 k comes out as 1.00 M.
    let value: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    let prefixes = [(1e12, " T"), (1e9, " G"), (1e6, " M"), (1e3, " k")];
    let (scale, prefix) = prefixes.into_iter().find(|&(scale, _)| value >= scale).unwrap_or((1.0, ""));
    let scaled = value / scale;
    let decimals = [100.0, 10.0].into_iter().filter(|&bound| scaled < bound).count();
    format!("{scaled:.decimals$}{prefix}")
}

#[cfg(test)]
mod tests {
    use super::rate;

    #[test]
    fn rates_have_three_digits() {
        let rates = [0.4567, 139.2, 7_624.0, 83_749.0, 999_700.0, 15.2e9].map(rate);
        assert_eq!(rates, ["0.46", "139", "7.62 k", "83.7 k", "1.00 M", "15.2 G"]);
    }
}
