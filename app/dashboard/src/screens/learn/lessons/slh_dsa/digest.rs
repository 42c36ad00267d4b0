//! From the message to the places in the trees.

use egui::{Align2, pos2, vec2};
use hashgrove_core::lesson::signature::{Followed, Part};
use indicatif::HumanCount;

use crate::screens::learn::lesson::short;
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, PINK, Stage, rect};
use crate::theme::Ink;
use crate::widgets::counted;

pub fn draw_plan(stage: &Stage, followed: &Followed, message: &str) {
    let Followed { digest_bytes, fors_key, layers, public_root, .. } = followed;
    let stops = [
        ("Your message", counted(message.len(), "byte"), Ink::Weak, "is hashed\nto"),
        ("its digest", short(digest_bytes, 8), PINK, "which is\nsigned by"),
        ("a FORS key", short(fors_key, 8), ORANGE, "which is\nsigned by"),
        (
            "a Merkle tree",
            short(&layers[0].root, 8),
            BLUE,
            &format!("and {} more\nlead up to", layers.len() - 1),
        ),
        ("PK.root", short(public_root, 8), GREEN, ""),
    ];
    for (at, (name, value, ink, next)) in stops.iter().enumerate().take(stage.shown(stops.len())) {
        let place = rect(8.0 + 216.0 * at as f32, 160.0, 120.0, 52.0);
        stage.text(place.center_top() - vec2(0.0, 20.0), Align2::CENTER_CENTER, 17.0, Ink::Plain, name);
        stage.cell(place, Look::Outlined(*ink), value);
        if !next.is_empty() {
            stage.arrow(
                place.right_center() + vec2(8.0, 0.0),
                place.right_center() + vec2(88.0, 0.0),
                Ink::Plain,
            );
            stage.note(place.right_center() + vec2(48.0, 30.0), Ink::Weak, next);
        }
    }
    let warning = "This is the real slh-dsa-sha2-128f, with a toy key that everybody knows";
    stage.headline(pos2(500.0, 340.0), Align2::CENTER_CENTER, Ink::Weak, warning);
}

pub fn draw_randomiser(stage: &Stage, followed: &Followed, message: &str, draw: u8) {
    let randomiser = short(followed.bytes_of(Part::Randomiser), 16);
    let message = ("the message", counted(message.len(), "byte"), Look::Quiet);
    let rows = [
        (
            "The signer alone can compute",
            vec![
                ("SK.prf, a secret", "?".into(), Look::Dashed),
                ("fresh random bytes", format!("draw {draw}"), Look::Quiet),
                message.clone(),
            ],
            ("R", randomiser.clone(), BLUE),
        ),
        (
            "Anyone with the signature can compute",
            vec![
                ("R", randomiser, Look::Outlined(BLUE)),
                ("PK.seed", short(&followed.public_seed, 8), Look::Outlined(GREEN)),
                ("PK.root", short(&followed.public_root, 8), Look::Outlined(GREEN)),
                message,
            ],
            ("the digest", short(&followed.digest_bytes, 16), PINK),
        ),
    ];
    for (row, (title, inputs, (name, value, ink))) in rows.into_iter().enumerate().take(stage.shown(2)) {
        let y = 80.0 + 160.0 * row as f32;
        stage.text(pos2(10.0, y - 52.0), Align2::LEFT_CENTER, 17.0, Ink::Plain, title);
        let first = 4 - inputs.len();
        let inputs = inputs
            .into_iter()
            .zip(first..)
            .map(|(input, at)| (input, rect(10.0 + 168.0 * at as f32, y, 160.0, 46.0)));
        for ((name, value, look), place) in
            inputs.chain([((name, value, Look::Solid(ink)), rect(790.0, y, 200.0, 46.0))])
        {
            stage.note(place.center_top() - vec2(0.0, 14.0), Ink::Weak, name);
            stage.cell(place, look, &value);
        }
        stage.arrow(pos2(686.0, y + 23.0), pos2(778.0, y + 23.0), Ink::Plain);
        stage.note(pos2(732.0, y + 6.0), Ink::Weak, "hash");
    }
    let digest = short(&followed.digest_bytes, 8);
    stage.verdict(PINK, &format!("With this R, the digest starts with {digest}"));
}

pub fn draw_parts(stage: &Stage, followed: &Followed) {
    let Followed { digest, digest_bytes, params, .. } = followed;
    let leaves = Vec::from_iter(digest.fors_leaves[..8].iter().map(u32::to_string)).join(", ");
    let meanings = [
        (
            ORANGE,
            format!("{} numbers of {} bits each: {leaves}, …", params.k, params.a),
            "what FORS will sign",
        ),
        (BLUE, format!("tree {}", HumanCount(digest.tree)), "which tree of the bottom layer"),
        (PINK, format!("leaf {} of its {}", digest.leaf, 1 << params.h_prime), "which of that tree's keys"),
    ];
    for (row, (bytes, (ink, value, meaning))) in followed.digest_parts().into_iter().zip(meanings).enumerate()
    {
        let y = 150.0 + 80.0 * row as f32;
        let is_read = row < stage.shown(3);
        for at in bytes.clone() {
            let look = if is_read { Look::Outlined(ink) } else { Look::Quiet };
            stage.cell(rect(7.0 + 29.0 * at as f32, 44.0, 27.0, 36.0), look, &short(&digest_bytes[at..], 2));
        }
        if is_read {
            let x = 7.0 + 29.0 * (bytes.end as f32 - 0.5);
            stage.arrow(pos2(x, 84.0), pos2(x, y - 16.0), ink);
            stage.text(pos2(x + 12.0, y), Align2::RIGHT_CENTER, 18.0, ink, value);
            stage.text(pos2(x + 12.0, y + 24.0), Align2::RIGHT_CENTER, 15.0, Ink::Weak, meaning);
        }
    }
    stage.label(7.0, 24.0, Ink::Plain, format!("The digest: {} bytes", digest_bytes.len()));
}

/// The three bytes that hold the number for FORS tree `chosen`, cut into numbers.
pub fn draw_indices(stage: &Stage, followed: &Followed, chosen: usize) {
    const BITS: usize = 24;
    let Followed { digest, digest_bytes, params, .. } = followed;
    let first = chosen * params.a / BITS * BITS;
    let columns = |from: usize, count: usize, top, height| {
        rect(44.0 + 38.0 * (from - first) as f32, top, 38.0 * count as f32 - 4.0, height)
    };
    for byte in (first / 8..(first + BITS) / 8).filter(|byte| followed.digest_parts()[0].contains(byte)) {
        let place = columns(8 * byte, 8, 40.0, 40.0);
        stage.note(place.center_top() - vec2(0.0, 14.0), Ink::Weak, format!("byte {byte} of the digest"));
        stage.cell(place, Look::Quiet, &short(&digest_bytes[byte..], 2));
        for bit in 8 * byte..8 * byte + 8 {
            let look = match bit / params.a {
                tree if tree == chosen => Look::Solid(ORANGE),
                tree if tree < params.k => Look::Outlined(ORANGE),
                _ => Look::Dashed,
            };
            stage.cell(
                columns(bit, 1, 110.0, 40.0),
                look,
                &(digest_bytes[byte] >> (7 - bit % 8) & 1).to_string(),
            );
            if bit / params.a == chosen {
                let worth = 1 << (params.a - 1 - bit % params.a);
                stage.note(columns(bit, 1, 156.0, 20.0).center(), Ink::Plain, worth);
            }
        }
    }
    for tree in (first / params.a..(first + BITS) / params.a).filter(|&tree| tree < params.k) {
        let place = columns(params.a * tree, params.a, 236.0, 44.0);
        stage.arrow(place.center_top() - vec2(0.0, 52.0), place.center_top() - vec2(0.0, 6.0), Ink::Weak);
        let look = if tree == chosen { Look::Solid(ORANGE) } else { Look::Outlined(ORANGE) };
        stage.cell(place, look, &digest.fors_leaves[tree].to_string());
        stage.note(
            place.center_bottom() + vec2(0.0, 14.0),
            Ink::Weak,
            format!("the leaf in FORS tree {tree}"),
        );
    }
    let leaf = digest.fors_leaves[chosen];
    stage.verdict(
        ORANGE,
        &format!("{leaf:00$b} is {leaf}, so FORS tree {chosen} reveals its secret {leaf}", params.a),
    );
}
