//! Where an axis is marked, and how.

use hashgrove_core::text::rate;

/// The least of 1, 2 and 5 times a power of ten that is no less than `least`.
pub fn step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

/// As [`step`], but made finer, down to `finest`, until at least two marks lie within the `bounds`.
pub fn step_within(least: f64, finest: f64, bounds: (f64, f64)) -> f64 {
    let finer =
        std::iter::successors(Some(step(least.max(finest))), |own| Some(step((own / 2.6).max(finest))));
    finer.take(8).find(|&own| multiples(own, bounds).count() >= 2).unwrap_or(step(least.max(finest)))
}

/// The multiples of `step` within the bounds.
pub fn multiples(step: f64, (least, most): (f64, f64)) -> impl Iterator<Item = f64> {
    const MORE_THAN_FIT: u32 = 200;
    let first = (least / step).ceil();
    (0..MORE_THAN_FIT)
        .map(move |index| (first + f64::from(index)) * step)
        .take_while(move |&mark| mark <= most)
}

/// A tick's label, as short as it can be: `0`, `2.5 k`, `−10`.
pub fn label(value: f64) -> String {
    let text = if value.abs() < 0.1 { format!("{:.5}", value.abs()) } else { rate(value.abs()) };
    let (digits, prefix) = text.split_at(text.find(' ').unwrap_or(text.len()));
    let digits =
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
    format!("{}{digits}{prefix}", if value < 0.0 && digits != "0" { "−" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_axis_still_has_two_marks() {
        assert_eq!([step_within(900.0, 0.0, (0.0, 700.0)), step_within(3.0, 1.0, (4.9, 6.1))], [500.0, 1.0]);
    }

    #[test]
    fn marks_are_round() {
        let marks: Vec<_> = multiples(step(1700.0), (-2500.0, 4100.0)).map(label).collect();
        assert_eq!(marks, ["−2 k", "0", "2 k", "4 k"]);
        assert_eq!([0.005, 2.5, 100.0, 1.5e6].map(label), ["0.005", "2.5", "100", "1.5 M"]);
        assert_eq!(multiples(step(0.0), (0.0, 1.0)).count(), 0);
    }
}
