//! The shipped runs that the lessons on GPUs take their speeds from.

use std::sync::LazyLock;

use hashgrove_tuner::{Config, Point, Run};

/// Every shape of the FORS kernel.
pub static SHAPES: LazyLock<Run> = LazyLock::new(|| read("sphincs-sha256-128f-simple-fors"));
/// A search that tries caps on the registers of the WOTS+ kernel.
pub static SIGNING: LazyLock<Run> = LazyLock::new(|| read("slh-dsa-sha2-128f-sign"));

fn read(name: &str) -> Run {
    Run::read(hashgrove_assets::run(name).expect("it is shipped").text.as_bytes()).expect("a test reads it")
}

/// The card that `run` was recorded on, such as `H100`.
pub fn card(run: &Run) -> &str {
    let name = &run.header.workload.device;
    name.split(' ').nth(1).unwrap_or(name)
}

/// The timing of the shape with so many leaves to a thread and trees to a block, and as many blocks as that needs.
pub fn shape(stretch: u32, trees: u32) -> Option<&'static Point> {
    let knobs = [("fors.stretch", stretch), ("fors.trees", trees), ("fors.grid", 0)];
    let point = SHAPES.point(0, &Config::from_iter(knobs.map(|(name, value)| (name.into(), value))));
    point.filter(|point| point.measure().is_some())
}

/// Every timing that [`shape`] can give.
pub fn shapes() -> impl Iterator<Item = &'static Point> {
    let all = SHAPES.points().filter(|point| point.candidate.knobs["fors.grid"] == 0);
    all.filter_map(|point| {
        let (stretch, trees) = shape_of(point);
        shape(stretch, trees)
    })
}

/// Its leaves to a thread, and trees to a block.
pub fn shape_of(point: &Point) -> (u32, u32) {
    (point.candidate.knobs["fors.stretch"], point.candidate.knobs["fors.trees"])
}

pub fn best_shape() -> &'static Point {
    static BEST: LazyLock<&Point> = LazyLock::new(|| SHAPES.best(0).expect("it has timings").0);
    &BEST
}

pub fn per_second(point: &Point) -> f64 {
    point.measure().map_or(0.0, |measure| measure.per_second)
}

/// The rate of one of the [`SHAPES`], as a share of the best's.
pub fn share_of_best(point: &Point) -> f64 {
    per_second(point) / per_second(best_shape())
}
