//! Finding the keys that sign so much of a batch that their top layers are worth caching.

use hashgrove_core::job::{Executor, Job};
use hashgrove_core::slh_dsa::jobs::Sign;
use hashgrove_runtime::Runtime;

use crate::{SignRequest, SigningKey};

/// How many of a batch's requests are sampled, to find the keys that have one in [`SMALLEST_SHARE`] of them.
const SAMPLE: usize = 64;
const SMALLEST_SHARE: usize = 16;

/// The keys that sign apart from the others. One more batch has a cost, so each has all of the requests, or
/// a good deal of work.
pub(crate) fn frequent_keys<'a>(requests: &[SignRequest<'a>], runtime: &Runtime) -> Vec<&'a SigningKey> {
    // A prime, so that keys that take turns are all met.
    const STRIDE: u64 = 2_654_435_761;
    let key_at = |draw: usize| requests[(draw as u64 * STRIDE % requests.len() as u64) as usize].key;
    let sample = Vec::from_iter((0..SAMPLE.min(requests.len())).map(key_at));
    let is_frequent = |&(at, key): &(usize, &&SigningKey)| {
        let sampled = |sample: &[&SigningKey]| sample.iter().filter(|other| key.is_same(other)).count();
        if sampled(&sample[..at]) > 0 || sampled(&sample) * SMALLEST_SHARE < sample.len() {
            return false;
        }
        let count = requests.iter().filter(|request| key.is_same(request.key)).count();
        count == requests.len()
            || Sign(key.scheme().0).hash_calls().work(count * SMALLEST_SHARE) >= runtime.brief_work()
    };
    sample.iter().enumerate().filter(is_frequent).map(|(_, &key)| key).collect()
}
