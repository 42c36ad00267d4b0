//! The reference's GGM trees beside independent crates, on seeded random seeds.

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher};
use hashgrove::{Backend, Engine, ExpandRequest};
use hashgrove_tests::seeded;
use rand::RngExt;
use tiny_keccak::{Hasher, Sha3};

fn agree(name: &str, child: fn([u8; 32], u8) -> [u8; 32]) {
    let (engine, rng) = (Engine::builder().backend(Backend::Cpu).build().unwrap(), &mut seeded(1986));
    for depth in 0..=64u32 {
        let (seed, last): ([u8; 32], _) = (rng.random(), u64::MAX.unbounded_shr(64 - depth));
        let start = rng.random_range(0..=last.saturating_sub(40));
        let indices = start..=last.min(start + 40);
        let leaf =
            |index: u64| (0..depth).rev().fold(seed, |node, level| child(node, (index >> level & 1) as u8));
        let request = ExpandRequest::new(name.parse().unwrap(), &seed, depth)
            .start(start)
            .count(indices.clone().count() as u64);
        assert_eq!(
            *engine.expand(&[request]).remove(0).unwrap(),
            Vec::from_iter(indices.flat_map(leaf)),
            "depth {depth}"
        );
    }
}

#[test]
fn sha3() {
    agree("ggm-sha3-256", |mut seed, side| {
        let mut hasher = Sha3::v256();
        [&[side][..], &seed].iter().for_each(|part| hasher.update(part));
        hasher.finalize(&mut seed);
        seed
    });
}

#[test]
fn chacha20() {
    agree("ggm-chacha20", |seed, side| {
        let mut halves = [[0; 32]; 2];
        ChaCha20::new(&seed.into(), &[0; 12].into()).apply_keystream(halves.as_flattened_mut());
        halves[usize::from(side)]
    });
}
