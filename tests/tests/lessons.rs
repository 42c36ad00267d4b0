//! What the lessons show equals what the engine gives, and their answers are true.

use hashgrove::{
    Backend, Engine, ErrorKind, ExpandRequest, Leaves, ProofRequest, SignRequest, SigningKey, TreeRequest,
    TreeScheme,
};
use hashgrove_core::catalogue::TREES;
use hashgrove_core::lesson::ggm::Expanded;
use hashgrove_core::lesson::merkle::{TextTree, leaf_of};
use hashgrove_core::lesson::one_time::{self, CHAINS, ToyKey};
use hashgrove_core::lesson::signature::{Followed, Part};
use hashgrove_core::lesson::{banks, lanes};
use hashgrove_tuner::{Race, Run};

fn engine() -> Engine {
    Engine::builder().backend(Backend::Cpu).build().unwrap()
}

fn texts() -> [String; 8] {
    ["", "a", "a ", "grün", "木🌳", "\0", "z", &"long".repeat(2500)].map(String::from)
}

fn key() -> SigningKey {
    engine()
        .keys_from_seeds("slh-dsa-sha2-128f".parse().unwrap(), &[Vec::from_iter(0..48)])
        .unwrap()
        .remove(0)
}

fn signature_of(message: &str) -> Vec<u8> {
    engine().sign(&[SignRequest::new(&key(), message).deterministic()]).remove(0).unwrap().into()
}

fn recording() -> Run {
    let shipped = hashgrove_assets::run("sphincs-sha256-128f-simple-fors");
    Run::read(shipped.unwrap().text.as_bytes()).unwrap()
}

#[test]
fn merkle_roots_and_proofs_are_the_engines() {
    let engine = engine();
    for kind in TREES.iter().filter(|kind| ["bitcoin", "rfc6962", "poseidon-plonky2"].contains(&kind.name)) {
        let scheme: TreeScheme = kind.name.parse().unwrap();
        for texts in (1..=8).map(|count| texts()[..count].to_vec()) {
            let (shown, every) = (TextTree::new(kind, &texts), Vec::from_iter(0..texts.len() as u64));
            let leaves = Vec::from_iter(texts.iter().map(|text| leaf_of(kind, text)));
            let tree =
                engine.build_tree(TreeRequest::new(scheme, Leaves::list(&leaves)).prove(&every)).unwrap();
            assert_eq!(tree.root.as_ref(), shown.root());
            for (leaf, proof) in tree.proofs.iter().enumerate() {
                for tampered in [None].into_iter().chain((0..proof.path.len()).map(Some)) {
                    let links = shown.check(leaf, tampered);
                    let path = Vec::from_iter(links.iter().map(|link| link.sibling));
                    let claim =
                        ProofRequest::new(scheme, &tree.root, tree.size, proof.index, &leaves[leaf], &path);
                    let verdict = engine.verify_proofs(&[claim]).remove(0).map_err(|error| error.kind());
                    assert_eq!(verdict, tampered.map_or(Ok(()), |_| Err(ErrorKind::Invalid)));
                    assert_eq!(
                        links.last().is_none_or(|last| last.parent == shown.root()),
                        tampered.is_none()
                    );
                }
            }
        }
        let [odd, doubled] =
            [&["a", "b", "c"][..], &["a", "b", "c", "c"]].map(|list| TextTree::new(kind, list).root());
        assert_eq!(odd == doubled, kind.name == "bitcoin");
    }
}

#[test]
fn the_toy_chains_are_those_of_a_real_signature() {
    let mut followed = (0..).map(|number| (number, Followed::new(number.to_string().as_bytes())));
    let (number, followed) = followed.find(|(_, own)| own.layers[21].leaf == 0).unwrap();
    let (_, bytes) = followed.parts().into_iter().find(|part| part.0 == Part::OneTime(21)).unwrap();
    let (signature, below) = (signature_of(&number.to_string()), followed.layers[20].root);
    for (chain, value) in signature[bytes].chunks(16).take(CHAINS).enumerate() {
        let digit = below[chain / 2] >> (4 - chain % 2 * 4) & 15;
        assert_eq!(ToyKey::default().0[chain][usize::from(digit)], value);
    }
}

#[test]
fn the_marked_messages_are_those_whose_forgeries_verify() {
    let key = ToyKey::default();
    let open = |signed: &[u8]| {
        let seen = Vec::from_iter(signed.iter().map(|&message| (message, key.sign(message))));
        let is_forged = |&message: &u8| {
            let is_accepted =
                one_time::forge(&seen, message).is_some_and(|forged| key.verify(message, &forged));
            assert_eq!(is_accepted, one_time::can_forge(signed, message, CHAINS));
            is_accepted
        };
        (0..=255).filter(is_forged).count()
    };
    assert!((0..=255).all(|message| open(&[message]) == 1));
    assert_eq!((open(&[0, 255]), open(&[7, 7])), (256, 1));
    assert!((3..256).contains(&open(&[0x5b, 0xb3])) && !key.verify(0x5c, &key.sign(0x5b)));
}

#[test]
fn the_followed_signature_is_the_engines() {
    for message in texts() {
        let followed = Followed::new(message.as_bytes());
        assert!(followed.signature == signature_of(&message));
        assert_eq!(
            [followed.layers[21].root, followed.public_root],
            [&key().verifying_key().to_bytes()[16..]; 2]
        );
        let parts = followed.parts();
        assert!(
            parts.array_windows().all(|[a, b]| a.1.end == b.1.start)
                && parts[parts.len() - 1].1.end == 17_088
        );
        let [fors, tree, leaf] = followed.digest_parts().map(|part| &followed.digest_bytes[part]);
        assert_eq!(u16::from(fors[0] >> 2), followed.digest.fors_leaves[0]);
        assert_eq!(u64::from_be_bytes(tree.try_into().unwrap()) % (1 << 63), followed.digest.tree);
        assert_eq!(
            [u32::from(leaf[0] % 8), (followed.digest.tree % 8) as u32],
            [0, 1].map(|at| followed.layers[at].leaf)
        );
    }
}

#[test]
fn ggm_nodes_are_the_engines() {
    let (engine, scheme) = (engine(), "ggm-chacha20".parse().unwrap());
    let flat = |tree: &Expanded| -> Vec<u8> {
        tree.0
            .iter()
            .flatten()
            .flat_map(|node| node.as_ref().map_or(vec![0; 32], |known| known.seed().into()))
            .collect()
    };
    for (text, depth) in texts().iter().zip((1..=4).cycle()) {
        let tree = Expanded::new(text, depth);
        let all_nodes =
            |request: ExpandRequest| engine.expand(&[request.all_nodes()]).remove(0).unwrap().to_vec();
        let seed = tree.seed(0, 0).unwrap();
        assert_eq!(flat(&tree), all_nodes(ExpandRequest::new(scheme, seed, depth)));
        for leaf in 0..1 << depth {
            let copath = engine.puncture(scheme, seed, depth, leaf).unwrap();
            assert_eq!(
                flat(&tree.punctured(leaf as usize)),
                all_nodes(ExpandRequest::punctured(scheme, &copath, depth, leaf))
            );
        }
    }
}

#[test]
fn the_lanes_are_those_of_the_recorded_kernels() {
    let run = recording();
    let timed = Vec::from_iter(run.points().filter(|point| point.measure().is_some()));
    assert!(timed.len() > 300);
    for point in timed {
        let (knobs, kernel) = (&point.candidate.knobs, &point.kernels[0]);
        let block = lanes::Block::new(knobs["fors.stretch"], knobs["fors.trees"]);
        assert_eq!((block.threads, block.shared_bytes), (kernel.threads, kernel.shared_bytes));
        let lane_steps = |round_to| {
            block
                .phases
                .iter()
                .map(|phase| phase.busy_threads.next_multiple_of(round_to) * phase.hashes)
                .sum::<u32>()
        };
        let drawn = f64::from(lane_steps(1)) / f64::from(lane_steps(hashgrove_core::gpu::WARP));
        assert!(
            [drawn, 1.0 - block.idle_share].iter().all(|own| (own - kernel.planned_lane_use).abs() < 0.0011),
            "{knobs:?}"
        );
    }
    assert_eq!(
        [(64, 1), (64, 32)].map(|(stretch, trees)| lanes::Block::new(stretch, trees).idle_share),
        [31.0 / 32.0, 0.0]
    );
}

#[test]
fn banks_registers_and_the_race_are_as_the_lesson_says() {
    assert_eq!(
        [16, 24, 32].map(|bytes| [false, true].map(|is_padded| banks::turns(bytes, is_padded))),
        [[4, 1], [2, 1], [8, 1]]
    );
    let run = recording();
    let room = run.header.workload.multiprocessor.unwrap();
    assert_eq!([64, 65, 72].map(|registers| room.occupancy(128, registers, 2048).blocks), [8, 7, 7]);
    assert_eq!(room.shares(128, 64, 2048)[2], 1.0 / 8.0);
    let race = Race::new(&run).unwrap();
    assert!(race.share_of_peak(&race.pruned) > 0.98 && 10 * race.pruned.len() < race.exhaustive.len());
    assert!(race.pruned.iter().all(|(knobs, rate)| {
        race.exhaustive.iter().any(|own| own.0 == *knobs && (own.1 / rate - 1.0).abs() < 1e-9)
    }));
}
