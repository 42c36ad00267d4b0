//! Sorting requests into batches of their like, and their results back into order.

use std::collections::HashMap;
use std::hash::Hash;

use hashgrove_core::workers::{SMALL_VALUES_GRAIN, Workers};
use hashgrove_io::Error;

/// Has `run` take the `items` of each group together, and returns its outputs in the items' order.
///
/// Groups run in the order of their first items, and `run` gives an output for each item that it gets.
pub fn in_groups<Item, Group: Eq + Hash + Clone, Output>(
    items: impl IntoIterator<Item = (Group, Item)>,
    mut run: impl FnMut(Group, Vec<Item>) -> Vec<Output>,
) -> Vec<Output> {
    let mut groups = Vec::<(Group, Vec<Item>)>::new();
    let (mut numbers, mut number_of_each) = (HashMap::new(), Vec::<usize>::new());
    for (group, item) in items {
        // Neighbours are mostly alike, and comparing is quicker than hashing.
        let number = match number_of_each.last() {
            Some(&last) if groups[last].0 == group => last,
            _ => *numbers.entry(group).or_insert_with_key(|group| {
                groups.push((group.clone(), Vec::new()));
                groups.len() - 1
            }),
        };
        groups[number].1.push(item);
        number_of_each.push(number);
    }
    let mut outputs =
        Vec::from_iter(groups.into_iter().map(|(group, members)| run(group, members).into_iter()));
    number_of_each.into_iter().map(|number| outputs[number].next().expect(ONE_EACH)).collect()
}

/// Runs `batch` on the good ones of `requests`, and gives each of them its result or its own error.
pub fn run_good<R, T>(
    requests: Vec<Result<R, Error>>,
    mut batch: impl FnMut(&[R]) -> Vec<Result<T, Error>>,
) -> Vec<Result<T, Error>> {
    in_groups(
        requests.into_iter().map(|request| (request.is_ok(), request)),
        |are_good, alike| match are_good {
            true => batch(&Vec::from_iter(alike.into_iter().flatten())),
            false => alike.into_iter().filter_map(Result::err).map(Err).collect(),
        },
    )
}

/// A result for each of `count` items, from the outcome of their batch.
pub fn result_for_each<Output>(
    batch: Result<Vec<Output>, Error>,
    count: usize,
) -> Vec<Result<Output, Error>> {
    match batch {
        Ok(outputs) => outputs.into_iter().map(Ok).collect(),
        Err(error) => (0..count).map(|_| Err(error.clone())).collect(),
    }
}

/// As [`in_groups`], for requests of which some have failed already, and groups that fail as a whole. `finish` makes an
/// item's result of its output, on all threads.
pub fn run_in_groups<Item: Sync, Group: Copy + Eq + Hash + Sync, Output: Send, T: Send>(
    workers: &Workers,
    items: &[Result<Item, Error>],
    group_of: impl Fn(usize) -> Group + Sync,
    run: impl Fn(Group, &[&Item]) -> Result<Vec<Output>, Error>,
    finish: impl Fn(&Item, Output) -> Result<T, Error> + Sync,
) -> Vec<Result<T, Error>> {
    let run_group = |group, members: &[&Item]| match run(group, members) {
        Ok(outputs) => {
            assert_eq!(outputs.len(), members.len(), "{ONE_EACH}");
            workers.map_owned(outputs, SMALL_VALUES_GRAIN, |i, output| finish(members[i], output))
        }
        Err(error) => result_for_each(Err(error), members.len()),
    };

    // Sorting takes one thread while the GPU waits, and the usual batch needs none.
    let Some(first) = items.first().map(|_| group_of(0)) else { return Vec::new() };
    if workers.indices_where(items.len(), |i| items[i].is_err() || group_of(i) != first).is_empty() {
        let good = |i: usize| items[i].as_ref().expect("none has failed");
        return run_group(first, &workers.map_short(items.len(), SMALL_VALUES_GRAIN, good));
    }

    let grouped = items.iter().enumerate().map(|(i, item)| (item.is_ok().then(|| group_of(i)), item));
    in_groups(grouped, |group, members| match group {
        Some(group) => run_group(group, &Vec::from_iter(members.into_iter().flatten())),
        None => members.into_iter().filter_map(|item| item.as_ref().err().cloned().map(Err)).collect(),
    })
}

const ONE_EACH: &str = "a batch gives a result for each item";

#[cfg(test)]
mod tests {
    use hashgrove_io::{device_error, input_error, invalid_error};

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
                let finish = |&i: &usize, output| match i % 5 {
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
                let results = run_in_groups(&workers, &items, group_of, run, finish);
                assert!(results.into_iter().map(|result| result.map_err(|e| e.to_string())).eq(expected));
            }
        }
    }
}
