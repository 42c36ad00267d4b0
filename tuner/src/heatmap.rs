//! A run's points over two of its knobs.

use crate::{Axis, Objective, Outcome, Role, Run};

/// A cell is near the peak if it has this share of it.
pub const NEAR_PEAK: f64 = 0.98;

/// The best that is known for two values, whatever the other knobs were. Later kinds outrank earlier ones.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Cell {
    /// No point has them.
    Untried,
    /// None was run, for this reason among others.
    Pruned(String),
    /// All that were run failed, for this reason among others.
    Failed(String),
    /// Items a second or, when energy is the objective, a joule.
    Measured(f64),
}

/// One panel.
pub struct Heatmap<'a> {
    /// The name of the stage that was timed.
    pub stage: &'a str,
    /// What the cells count.
    pub unit: &'static str,
    /// The knob along the columns.
    pub x: &'a Axis,
    /// The knob along the rows.
    pub y: &'a Axis,
    /// A row for each value of `y`.
    pub rows: Vec<Vec<Cell>>,
    /// The least and the most that was measured.
    pub range: (f64, f64),
}

impl<'a> Heatmap<'a> {
    /// Over two knobs, in the stage of `y`, unless nothing was timed there.
    pub fn new(run: &'a Run, x: &'a Axis, y: &'a Axis) -> Option<Self> {
        let objective = run.header.objective;
        let mut rows = vec![vec![Cell::Untried; x.values.len()]; y.values.len()];
        for point in run.points().filter(|point| point.candidate.stage == y.stage) {
            let place = |axis: &Axis| {
                axis.values.iter().position(|value| Some(value) == point.candidate.knobs.get(&axis.name))
            };
            let Some((column, row)) = place(x).zip(place(y)) else { continue };
            let cell = match &point.outcome {
                Outcome::Measured(measure) => Cell::Measured(measure.merit(objective)),
                Outcome::Same { .. } => Cell::Pruned("it runs the same as a simpler setting".into()),
                Outcome::Pruned { reason } => Cell::Pruned(reason.clone()),
                Outcome::Failed { reason } => Cell::Failed(reason.clone()),
            };
            if cell > rows[row][column] {
                rows[row][column] = cell;
            }
        }
        let merits = rows
            .iter()
            .flatten()
            .filter_map(|cell| if let Cell::Measured(merit) = *cell { Some(merit) } else { None });
        let range = merits.map(|merit| (merit, merit)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let unit = if objective == Objective::Speed { "items a second" } else { "items a joule" };
        Some(Self { stage: &run.header.workload.space.stages[y.stage].name, unit, x, y, rows, range })
    }

    /// For each stage: its first two shape knobs, and the second against any grid sizes timed, which is MARS's figure 3.
    /// A stage without shapes gets its first two knobs.
    pub fn usual(run: &'a Run) -> Vec<Self> {
        let space = &run.header.workload.space;
        let panels = (0..space.stages.len()).flat_map(|stage| {
            let axes = |role| space.axes_of(stage).filter(move |axis| axis.role == role);
            let mut ranked = axes(Role::Shape).chain(axes(Role::Grid)).chain(axes(Role::Code));
            let panel = |(x, y)| Self::new(run, x, y);
            let over_grids = axes(Role::Grid).next().zip(axes(Role::Shape).nth(1)).and_then(panel);
            [ranked.next().zip(ranked.next()).and_then(panel), over_grids.filter(Self::spans_columns)]
        });
        panels.flatten().collect()
    }

    fn spans_columns(&self) -> bool {
        let is_timed = |column: &usize| self.rows.iter().any(|row| matches!(row[*column], Cell::Measured(_)));
        (0..self.x.values.len()).filter(is_timed).count() > 1
    }

    /// Whether the cell at `row` and `column` exists, and is within 2% of the peak.
    pub fn is_near_peak(&self, row: usize, column: usize) -> bool {
        let cell = self.rows.get(row).and_then(|row| row.get(column));
        matches!(cell, Some(&Cell::Measured(merit)) if merit >= NEAR_PEAK * self.range.1)
    }

    /// Where `merit` lies between the least and the most, from 0 to 1.
    pub fn level(&self, merit: f64) -> f64 {
        let (least, most) = self.range;
        if most > least { (merit - least) / (most - least) } else { 1.0 }
    }
}

/// The colour of a level, on the viridis scale, which colour-blind people can read.
pub fn colour(level: f64) -> [u8; 3] {
    const STOPS: [[f64; 3]; 5] =
        [[68., 1., 84.], [59., 82., 139.], [33., 145., 140.], [94., 201., 98.], [253., 231., 37.]];
    let position = level.clamp(0.0, 1.0) * (STOPS.len() - 1) as f64;
    let below = (position as usize).min(STOPS.len() - 2);
    let (from, to) = (STOPS[below], STOPS[below + 1]);
    [0, 1, 2].map(|i| (from[i] + (to[i] - from[i]) * (position - below as f64)).round() as u8)
}

/// Whether black text reads better than white on that level's colour.
pub fn is_light(level: f64) -> bool {
    level > 0.55
}
