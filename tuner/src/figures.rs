//! Figures for people to read.

/// Three significant digits and a prefix: `152 k`, `3.71 M`.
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
