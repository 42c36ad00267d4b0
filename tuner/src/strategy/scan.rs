//! MARS's algorithm 2: a scan of the grid size from small to large, which stops at the first peak that lasts.

use crate::session::{Ended, Session};
use crate::space::with_value;
use crate::{Axis, Candidate, Config};

/// How many larger grids must fail to beat a peak. The paper counts only lower peaks, which a plateau never has.
const LOOKAHEAD: usize = 2;

/// `present`, or the same with a grid size that beats it.
pub(super) fn grid(session: &mut Session, axis: &Axis, present: Config) -> Result<Config, Ended> {
    let stage = axis.stage;
    let (mut peak, mut passed) = (None, 0);
    for &value in &axis.values {
        let knobs = with_value(&present, axis, value);
        session.try_all([Candidate { stage, knobs: knobs.clone() }])?;
        if session.timed(stage, &knobs).is_none() {
            continue;
        }
        if peak.as_ref().is_none_or(|peak| session.beats(stage, &knobs, peak)) {
            (peak, passed) = (Some(knobs), 0);
        } else {
            passed += 1;
        }
        if passed == LOOKAHEAD {
            break;
        }
    }
    Ok(peak.filter(|peak| session.beats(stage, peak, &present)).unwrap_or(present))
}
