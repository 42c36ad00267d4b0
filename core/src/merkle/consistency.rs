//! RFC 6962's proof that one tree is the start of another (section 2.1.2).
//!
//! It is the path, in the new tree, of the largest complete subtree that ends where the old tree does. The left
//! siblings on that path are the rest of the old tree. The subtree's own root comes first, unless it is the old root.

use super::{Digest, Route, TreeKind};

/// The level and index of that subtree.
fn last_subtree(old_size: u64) -> (u32, u64) {
    let level = old_size.trailing_zeros();
    (level, (old_size - 1) >> level)
}

/// The old root and the proof, from the digest and the path of the old tree's last leaf. 0 < `old_size` ≤ `size`.
pub fn prove(
    kind: &TreeKind,
    old_size: u64,
    size: u64,
    leaf: Digest,
    path: &[Digest],
) -> (Digest, Vec<Digest>) {
    let (level, index) = last_subtree(old_size);
    let (inside, above) = path.split_at(level as usize);
    let subtree = inside.iter().fold(leaf, |below, sibling| kind.suite.node(sibling, &below));
    let [old_root, _] = roots(kind, old_size, size, subtree, above).expect("the path is that leaf's");
    let proof = (index > 0).then_some(subtree).into_iter().chain(above.iter().copied());
    (old_root, proof.filter(|_| old_size < size).collect())
}

/// Fails, with the reason, unless `proof` leads to both roots. 0 < `old_size` < `size`.
pub fn verify(
    kind: &TreeKind,
    (old_size, old_root): (u64, Digest),
    (size, root): (u64, Digest),
    proof: &[Digest],
) -> Result<(), &'static str> {
    let start = if old_size.is_power_of_two() { Some((&old_root, proof)) } else { proof.split_first() };
    match start.and_then(|(&subtree, above)| roots(kind, old_size, size, subtree, above)) {
        None => Err("the path is not of the length that these sizes need"),
        Some([old, _]) if old != old_root => Err("the path does not lead to the old root"),
        Some([_, new]) if new != root => Err("the path does not lead to the new root"),
        Some(_) => Ok(()),
    }
}

/// The old root and the new, unless `above` is too short or too long.
fn roots(
    kind: &TreeKind,
    old_size: u64,
    size: u64,
    subtree: Digest,
    above: &[Digest],
) -> Option<[Digest; 2]> {
    let (level, index) = last_subtree(old_size);
    let route = Route::new(kind, index, ((size - 1) >> level) + 1, None, above).ok()?;
    Some(above.iter().enumerate().fold([subtree; 2], |[old, new], (step, sibling)| {
        match route.left_siblings >> step & 1 {
            1 => [old, new].map(|below| kind.suite.node(sibling, &below)),
            _ => [old, kind.suite.node(&new, sibling)],
        }
    }))
}
