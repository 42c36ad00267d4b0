//! Sorting requests into batches of their like, and their results back into order.

use hashgrove_core::workers::{SMALL_VALUES_GRAIN, Workers};

use crate::Error;

/// Has `run` take the good `items` of each group together, and puts each one's conclusion in its place.
pub(crate) fn run_in_groups<Item: Sync, Group: Copy + PartialEq + Sync, Output: Send, T: Send>(
    workers: &Workers,
    items: &[Result<Item, Error>],
    group_of: impl Fn(usize) -> Group + Sync,
    run: impl Fn(Group, &[&Item]) -> Result<Vec<Output>, Error>,
    conclude: impl Fn(&Item, Output) -> Result<T, Error> + Sync,
) -> Vec<Result<T, Error>> {
    let finish = |group, members: &[&Item]| match run(group, members) {
        Ok(outputs) => {
            assert_eq!(outputs.len(), members.len(), "a batch gives a result for each item");
            workers.map_values(outputs, |i, output| conclude(members[i], output))
        }
        Err(error) => members.iter().map(|_| Err(error.clone())).collect(),
    };

    // Sorting takes one thread while the GPU waits, and the usual batch needs none.
    let Some(first) = items.first().map(|_| group_of(0)) else { return Vec::new() };
    if workers.indices_where(items.len(), |i| items[i].is_err() || group_of(i) != first).is_empty() {
        let good = |i: usize| items[i].as_ref().expect("none has failed");
        return finish(first, &workers.map_short(items.len(), SMALL_VALUES_GRAIN, good));
    }

    let mut groups: Vec<(Group, Vec<&Item>)> = Vec::new();
    let mut place = |index, item| {
        let group = group_of(index);
        let place = groups.iter().position(|own| own.0 == group).unwrap_or_else(|| {
            groups.push((group, Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
        place
    };
    let places =
        Vec::from_iter(items.iter().enumerate().map(|(i, item)| item.as_ref().map(|item| place(i, item))));
    let mut results = Vec::from_iter(groups.iter().map(|(group, own)| finish(*group, own).into_iter()));
    let result = |place: Result<usize, &Error>| {
        results[place.map_err(Error::clone)?].next().expect("each member has a result")
    };
    places.into_iter().map(result).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_result_is_in_its_requests_place() {
        const COUNT: usize = 3 * SMALL_VALUES_GRAIN + 1;
        const FAILING_GROUP: usize = 2;
        let workers = Workers::new(2).unwrap();
        let groupings: [fn(usize) -> usize; 4] =
            [|_| 0, |_| FAILING_GROUP, |i| i % 3, |i| usize::from(i == COUNT - 1)];
        for count in [0, 1, COUNT] {
            for (group_of, unread) in
                groupings.into_iter().flat_map(|own| [None, Some(0), Some(COUNT - 1)].map(|at| (own, at)))
            {
                let read = |i| if Some(i) == unread { Err(input_error("unread")) } else { Ok(i) };
                let run = |group, members: &[&usize]| match group {
                    FAILING_GROUP => Err(device_error("failed")),
                    _ => Ok(members.iter().map(|&&i| (group, i)).collect()),
                };
                let conclude = |&i: &usize, output| match i % 5 {
                    4 => Err(invalid_error("refused")),
                    _ => Ok((i, output)),
                };
                let expected = (0..count).map(|i| match i {
                    _ if Some(i) == unread => Err("unread".to_string()),
                    _ if group_of(i) == FAILING_GROUP => Err("failed".into()),
                    _ if i % 5 == 4 => Err("refused".into()),
                    _ => Ok((i, (group_of(i), i))),
                });
                let items = Vec::from_iter((0..count).map(read));
                let results = run_in_groups(&workers, &items, group_of, run, conclude);
                assert!(results.into_iter().map(|result| result.map_err(|e| e.to_string())).eq(expected));
            }
        }
    }
}
