//! Bars and plots on a lesson's stage.

use std::ops::RangeInclusive;

use egui::{Align2, Pos2, Rect, pos2, vec2};

use super::stage::{Look, Stage, rect};
use crate::theme::Ink;

/// What a group of bars takes from its title to the next group's, beside the bars.
const GROUP_MARGIN: f32 = 46.0;

pub struct Bar<'a> {
    pub name: &'a str,
    pub value: f64,
    /// The value in words.
    pub text: String,
    pub ink: Ink,
}

/// Draws groups of bars below each other, in `area`. Each has a title, and a scale of its own.
pub fn bars(stage: &Stage, area: Rect, groups: &[(&str, Vec<Bar>)]) {
    let rows = groups.iter().map(|(_, bars)| bars.len()).sum::<usize>() as f32;
    let pitch = ((area.height() - GROUP_MARGIN * groups.len() as f32) / rows).min(44.0);
    let (left, width, mut top) = (area.left() + 210.0, area.width() - 400.0, area.top());
    for (title, bars) in groups {
        stage.text(pos2(area.left(), top + 14.0), Align2::LEFT_CENTER, 17.0, Ink::Plain, title);
        let most = bars.iter().map(|bar| bar.value).fold(f64::MIN_POSITIVE, f64::max);
        for (row, Bar { name, value, text, ink }) in bars.iter().enumerate() {
            let length = (width * (value / most) as f32).max(2.0);
            let bar = rect(left, top + 32.0 + pitch * row as f32, length, pitch - 6.0);
            stage.text(bar.left_center() - vec2(12.0, 0.0), Align2::RIGHT_CENTER, 15.0, Ink::Weak, name);
            stage.cell(bar, Look::Solid(*ink), "");
            stage.headline(bar.right_center() + vec2(10.0, 0.0), Align2::LEFT_CENTER, *ink, text);
        }
        top += GROUP_MARGIN + pitch * bars.len() as f32;
    }
}

pub struct Axis {
    title: &'static str,
    range: RangeInclusive<f64>,
    is_logarithmic: bool,
    /// The values that are marked, with their names.
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From 0 to `end`, with a tick at each multiple of `step`.
    pub fn linear(title: &'static str, end: f64, step: f64, name: impl Fn(f64) -> String) -> Self {
        let ticks = (0..=(end / step + 1e-9) as u32).map(|tick| f64::from(tick) * step);
        Self {
            title,
            range: 0.0..=end,
            is_logarithmic: false,
            ticks: ticks.map(|at| (at, name(at))).collect(),
        }
    }

    /// Between two powers of ten, with a tick at each.
    pub fn logarithmic(
        title: &'static str,
        exponents: RangeInclusive<i32>,
        name: impl Fn(f64) -> String,
    ) -> Self {
        let range = 10f64.powi(*exponents.start())..=10f64.powi(*exponents.end());
        let ticks = exponents.map(|exponent| 10f64.powi(exponent)).map(|at| (at, name(at))).collect();
        Self { title, range, is_logarithmic: true, ticks }
    }

    /// How far along it `value` lies, from 0 to 1.
    fn share(&self, value: f64) -> f32 {
        let scaled = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        let [start, end, own] = [*self.range.start(), *self.range.end(), value].map(scaled);
        ((own - start) / (end - start)).clamp(0.0, 1.0) as f32
    }
}

/// Two axes around an area.
pub struct Plot {
    area: Rect,
    x: Axis,
    y: Axis,
}

impl Plot {
    pub fn draw(stage: &Stage, area: Rect, x: Axis, y: Axis) -> Self {
        for (value, name) in &x.ticks {
            let foot = pos2(area.left() + x.share(*value) * area.width(), area.bottom());
            stage.line([foot, foot + vec2(0.0, 5.0)], 1.0, Ink::Weak);
            stage.note(foot + vec2(0.0, 15.0), Ink::Weak, name);
        }
        for (value, name) in &y.ticks {
            let start = pos2(area.left(), area.bottom() - y.share(*value) * area.height());
            stage.line([start, pos2(area.right(), start.y)], 0.5, Ink::Weak);
            stage.text(start - vec2(8.0, 0.0), Align2::RIGHT_CENTER, 13.0, Ink::Weak, name);
        }
        stage.note(area.center_bottom() + vec2(0.0, 34.0), Ink::Plain, x.title);
        stage.text(area.left_top() - vec2(40.0, 20.0), Align2::LEFT_CENTER, 13.0, Ink::Plain, y.title);
        Self { area, x, y }
    }

    pub fn at(&self, x: f64, y: f64) -> Pos2 {
        self.area.lerp_inside(vec2(self.x.share(x), 1.0 - self.y.share(y)))
    }

    /// Joins the `points` that are within the axes.
    pub fn curve(&self, stage: &Stage, points: impl IntoIterator<Item = (f64, f64)>, ink: Ink) {
        let inside = points.into_iter().filter(|(x, y)| self.x.range.contains(x) && self.y.range.contains(y));
        let places = Vec::from_iter(inside.map(|(x, y)| self.at(x, y)));
        places.array_windows().for_each(|ends| stage.line(*ends, 2.4, ink));
    }

    /// Draws a dot, and returns its place.
    pub fn dot(&self, stage: &Stage, (x, y): (f64, f64), radius: f32, ink: Ink) -> Pos2 {
        stage.dot(self.at(x, y), radius, ink);
        self.at(x, y)
    }
}
