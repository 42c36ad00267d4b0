//! Why one point is slower than another.

use hashgrove_tuner::Point;

use crate::Model;
use crate::losses::{Cause, Loss};

/// A cause that changes the time by less than this plays no part.
const LEAST_EFFECT: f64 = 0.005;

/// One cause's part in the difference between two points.
pub struct Reason {
    /// The cause.
    pub cause: Cause,
    /// What it multiplies the slower point's time by, beside the faster's. Below 1, it favours the slower.
    pub factor: f64,
    /// The slower point's figure behind it, against the faster's.
    pub detail: String,
}

/// The difference between two points of one stage.
pub struct Why {
    /// The causes, the largest first. Their factors multiply to the ratio of the two times.
    pub reasons: Vec<Reason>,
    /// The causes that play no part.
    pub absent: Vec<Cause>,
    /// The causes that cannot be worked out on this backend.
    pub unknown: Vec<Cause>,
}

impl Model {
    /// Why `slower` takes longer than `faster`. `None` unless both were timed, with kernels that this release would plan.
    pub fn why(&self, slower: &Point, faster: &Point) -> Option<Why> {
        let ratio = faster.measure()?.per_second / slower.measure()?.per_second;
        let (own, other) = (self.losses(slower)?, self.losses(faster)?);
        let reason = |(own, other): (&Loss, &Loss)| Reason {
            cause: own.cause,
            factor: own.factor / other.factor,
            detail: detail(own, other),
        };
        let (mut reasons, absent): (Vec<_>, Vec<_>) =
            own.iter().zip(&other).map(reason).partition(|reason| reason.factor.ln().abs() >= LEAST_EFFECT);

        let factor = ratio / reasons.iter().map(|reason| reason.factor).product::<f64>();
        let detail =
            "The model counts hash calls, and not the instructions in them, the caches or the host.".into();
        reasons.push(Reason { cause: Cause::Unexplained, factor, detail });
        reasons.sort_by(|a, b| b.factor.ln().abs().total_cmp(&a.factor.ln().abs()));

        let mut unknown = vec![Cause::Occupancy, Cause::Barriers, Cause::LastWave, Cause::Spills];
        unknown.retain(|&cause| own.iter().all(|loss| loss.cause != cause));
        factor.is_normal().then(|| Why {
            reasons,
            absent: absent.iter().map(|own| own.cause).collect(),
            unknown,
        })
    }
}

/// The two points' facts, in the kernel where the cause costs most.
fn detail(own: &Loss, other: &Loss) -> String {
    let worse = if own.factor > other.factor { own } else { other };
    let kernel = worse.facts.first().map_or("", |fact| fact.kernel);
    let [own, other] = [own, other].map(|loss| {
        loss.facts.iter().find(|fact| fact.kernel == kernel).map_or("not launched", |fact| &fact.text)
    });
    format!("{kernel}{}{own}, against {other}.", if kernel.is_empty() { "" } else { ": " })
}

impl Reason {
    /// The change in time, such as `+32%` or `×4.1`.
    pub fn size(&self) -> String {
        match 100.0 * (self.factor - 1.0) {
            100.0.. => format!("×{:.1}", self.factor),
            percent if percent.abs() < 10.0 => format!("{percent:+.1}%").replace('-', "−"),
            percent => format!("{percent:+.0}%").replace('-', "−"),
        }
    }
}
