//! Sorting requests into batches of their like, and their results back into order.

use crate::Error;

/// Has `run` take the good `items` of each group together, and puts each one's conclusion in its place.
pub(crate) fn run_in_groups<Item, Group: Copy + PartialEq, Output, T>(
    items: &[Result<Item, Error>],
    group_of: impl Fn(usize) -> Group,
    run: impl Fn(Group, &[&Item]) -> Result<Vec<Output>, Error>,
    conclude: impl Fn(&Item, Output) -> Result<T, Error>,
) -> Vec<Result<T, Error>> {
    let mut groups: Vec<(Group, Vec<&Item>)> = Vec::new();
    let mut place = |(index, item): (usize, _)| {
        let group = group_of(index);
        let place = groups.iter().position(|own| own.0 == group).unwrap_or_else(|| {
            groups.push((group, Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
        place as u32
    };
    let good = items.iter().enumerate().filter_map(|(index, item)| Some((index, item.as_ref().ok()?)));
    let mut places = Vec::from_iter(good.map(&mut place)).into_iter();

    let mut outputs =
        Vec::from_iter(groups.into_iter().map(|(group, items)| run(group, &items).map(Vec::into_iter)));
    let result = |item: &Result<Item, Error>| {
        let item = item.as_ref().map_err(Error::clone)?;
        let place = places.next().expect("each good item has a place");
        let outputs = outputs[place as usize].as_mut().map_err(|error| error.clone())?;
        conclude(item, outputs.next().expect("a batch gives a result for each item"))
    };
    items.iter().map(result).collect()
}
