//! A run's points over two of its knobs.

use crate::{Axis, Config, Header, Objective, Outcome, Point, Role, Run, Space};

/// A cell is near the peak if it has this share of it.
pub const NEAR_PEAK: f64 = 0.98;

/// The best that is known for two values, whatever the other knobs were. Later kinds outrank earlier ones.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// No point has the cell's two values.
    Untried,
    /// None of the cell's points was run, for this reason among others.
    Pruned(String),
    /// All that were run failed, for this reason among others.
    Failed(String),
    /// The cell's two values were timed only in the whole job, whose rates are not on this map's scale.
    InWholeJob,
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
    /// The point that each of those cells stands for.
    pub points: Vec<Vec<Option<&'a Point>>>,
    /// The least and the most that was measured, or zeros.
    pub range: (f64, f64),
}

impl<'a> Heatmap<'a> {
    /// Over two knobs, in the stage of `y`, unless nothing was timed there.
    pub fn new(run: &'a Run, x: &'a Axis, y: &'a Axis) -> Option<Self> {
        Some(Self::of(&run.header, run.points(), x, y)).filter(|heatmap| heatmap.peak().is_some())
    }

    /// The heatmap of some of a run's points, however few.
    pub fn of(header: &'a Header, all: impl Iterator<Item = &'a Point>, x: &'a Axis, y: &'a Axis) -> Self {
        let objective = header.objective;
        let rank = |point: &Point| match &point.outcome {
            Outcome::Same { .. } => (0, 0.0),
            Outcome::Pruned { .. } => (1, 0.0),
            Outcome::Failed { .. } => (2, 0.0),
            Outcome::Measured(measure) if point.candidate.stage == y.stage => (4, measure.merit(objective)),
            Outcome::Measured(measure) => (3, measure.merit(objective)),
        };
        let is_shown = |point: &&Point| {
            let stage = point.candidate.stage;
            stage == y.stage || stage == Space::WHOLE && point.measure().is_some()
        };
        let mut points = vec![vec![None; x.values.len()]; y.values.len()];
        let all = Vec::from_iter(all);
        for &point in &all {
            let Some((row, column)) = place_of(&point.candidate.knobs, x, y) else { continue };
            let point = stand_in(&header.workload.space, &all, point).unwrap_or(point);
            if is_shown(&point) && points[row][column].is_none_or(|other| rank(point) > rank(other)) {
                points[row][column] = Some(point);
            }
        }
        let cell = |point: &Option<&Point>| match point.map(|point| &point.outcome) {
            None => Cell::Untried,
            Some(Outcome::Same { .. }) => Cell::Pruned("it runs the same as a simpler setting".into()),
            Some(Outcome::Pruned { reason }) => Cell::Pruned(reason.clone()),
            Some(Outcome::Failed { reason }) => Cell::Failed(reason.clone()),
            Some(Outcome::Measured(_)) if point.is_some_and(|own| own.candidate.stage != y.stage) => {
                Cell::InWholeJob
            }
            Some(Outcome::Measured(measure)) => Cell::Measured(measure.merit(objective)),
        };
        let rows: Vec<Vec<_>> = points.iter().map(|row| row.iter().map(cell).collect()).collect();
        let merits = rows.iter().flatten().filter_map(|cell| match cell {
            Cell::Measured(merit) => Some(*merit),
            _ => None,
        });
        let range = merits.map(|merit| (merit, merit)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let unit = if objective == Objective::Speed { "items a second" } else { "items a joule" };
        let stage = &header.workload.space.stages[y.stage].name;
        Self { stage, unit, x, y, rows, points, range: range.unwrap_or_default() }
    }

    /// A stage's first two shape knobs or, where it has no shapes, its first two of any kind.
    pub fn usual_axes(space: &Space, stage: usize) -> Option<(&Axis, &Axis)> {
        let axes = |role| space.axes_of(stage).filter(move |axis| axis.role == role);
        let mut ranked = axes(Role::Shape).chain(axes(Role::Grid)).chain(axes(Role::Code));
        ranked.next().zip(ranked.next())
    }

    /// For each stage: its usual axes, and the second shape against any grid sizes timed, which is MARS's figure 3.
    pub fn usual(run: &'a Run) -> Vec<Self> {
        let space = &run.header.workload.space;
        let panels = (0..space.stages.len()).flat_map(|stage| {
            let axes = |role| space.axes_of(stage).filter(move |axis| axis.role == role);
            let panel = |(x, y)| Self::new(run, x, y);
            let over_grids = axes(Role::Grid).next().zip(axes(Role::Shape).nth(1)).and_then(panel);
            [Self::usual_axes(space, stage).and_then(panel), over_grids.filter(Self::spans_columns)]
        });
        panels.flatten().collect()
    }

    /// The row and column of the cell that these `knobs` lie in.
    pub fn place_of(&self, knobs: &Config) -> Option<(usize, usize)> {
        place_of(knobs, self.x, self.y)
    }

    /// The row and column of the best cell, if any was timed.
    pub fn peak(&self) -> Option<(usize, usize)> {
        let column_in = |cells: &[Cell]| cells.iter().position(|cell| *cell == Cell::Measured(self.range.1));
        self.rows.iter().enumerate().find_map(|(row, cells)| Some((row, column_in(cells)?)))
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

/// A yardstick is never drawn as pruned. If `point` is one that runs as another does, this is that other.
fn stand_in<'a>(space: &Space, all: &[&'a Point], point: &Point) -> Option<&'a Point> {
    let (Outcome::Same { same_as }, stage) = (&point.outcome, point.candidate.stage) else { return None };
    space.yardsticks().find(|own| space.agree_in(stage, own, &point.candidate.knobs))?;
    all.iter().copied().rfind(|other| other.candidate.stage == stage && other.candidate.knobs == *same_as)
}

fn place_of(knobs: &Config, x: &Axis, y: &Axis) -> Option<(usize, usize)> {
    let index = |axis: &Axis| axis.values.iter().position(|value| Some(value) == knobs.get(&axis.name));
    index(y).zip(index(x))
}
