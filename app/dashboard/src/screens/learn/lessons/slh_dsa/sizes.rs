//! What a signature costs, in bytes and in hashing.

use egui::{Align2, pos2};
use hashgrove_core::catalogue::SCHEMES;
use hashgrove_core::lesson::signature::{Followed, Part, hash_counts};
use hashgrove_core::slh_dsa::Params;
use indicatif::HumanCount;

use crate::screens::learn::chart::{self, Bar};
use crate::screens::learn::lesson::{large, short};
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, PINK, Stage, rect};
use crate::theme::Ink;

/// The signature's values of 16 bytes, in a row of the picture.
const COLUMNS: usize = 76;

/// The part numbered `chosen` is named. Returns the one that is clicked.
pub fn draw_bytes(stage: &mut Stage, followed: &Followed, chosen: usize) -> Option<usize> {
    let (n, parts) = (followed.params.n, followed.parts());
    let rows = (followed.signature.len() / n).div_ceil(COLUMNS);
    let grid = rect(6.0, 10.0, 13.0 * COLUMNS as f32, 18.0 * rows as f32);
    for (number, (part, bytes)) in parts.iter().cloned().enumerate() {
        let (ink, name) = match part {
            Part::Randomiser => (Ink::Plain, "the value R that was hashed with the message".into()),
            Part::ForsSecret(tree) => (PINK, format!("the revealed secret of FORS tree {tree}")),
            Part::ForsPath(tree) => (ORANGE, format!("the authentication path in FORS tree {tree}")),
            Part::OneTime(layer) => (BLUE, format!("the WOTS+ signature in layer {layer}")),
            Part::TreePath(layer) => (GREEN, format!("the authentication path in layer {layer}")),
        };
        let is_chosen = number == chosen;
        for value in bytes.start / n..bytes.end / n {
            let place = rect(
                grid.left() + 13.0 * (value % COLUMNS) as f32,
                grid.top() + 18.0 * (value / COLUMNS) as f32,
                11.0,
                15.0,
            );
            stage.cell(place, if is_chosen { Look::Solid(ink) } else { Look::Outlined(ink) }, "");
        }
        if is_chosen {
            let [first, last] = [bytes.start, bytes.end - 1].map(|at| HumanCount(at as u64));
            stage.headline(
                pos2(500.0, 345.0),
                Align2::CENTER_CENTER,
                ink,
                &format!("Bytes {first} to {last} are {name}"),
            );
            stage.note(
                pos2(500.0, 374.0),
                Ink::Weak,
                format!("They start with {}", short(&followed.signature[bytes], 32)),
            );
        }
    }
    let names = [
        (Ink::Plain, "R"),
        (PINK, "FORS secret"),
        (ORANGE, "its path"),
        (BLUE, "WOTS+ signature"),
        (GREEN, "its key's path"),
    ];
    stage.legend(180.0, 304.0, &names.map(|(ink, name)| (Look::Outlined(ink), name)));
    let [column, row] = stage.picked(grid, [COLUMNS, rows])?;
    parts.iter().position(|(_, bytes)| bytes.contains(&(n * (row * COLUMNS + column))))
}

/// The fast and the small set over SHA-2, with keys of so many `bits`.
pub fn variants(bits: usize) -> [Params; 2] {
    ['f', 's'].map(|variant| {
        let name = format!("slh-dsa-sha2-{bits}{variant}");
        SCHEMES.iter().find(|scheme| scheme.name == name).expect("FIPS 205 has it").params
    })
}

pub fn draw_variants(stage: &Stage, bits: usize) {
    let group = |figure: fn(&Params) -> f64| {
        let each = variants(bits).into_iter().zip([("f, fast", BLUE), ("s, small", ORANGE)]);
        each.map(|(params, (name, ink))| Bar {
            name,
            value: figure(&params),
            text: large(figure(&params)),
            ink,
        })
        .collect()
    };
    let groups = [
        ("Bytes in a signature", group(|params| params.signature_bytes() as f64)),
        (
            "Compressions to sign. One takes a block of input through SHA-2.",
            group(|params| hash_counts(params)[0]),
        ),
        ("Compressions to verify, on average", group(|params| hash_counts(params)[1])),
    ];
    chart::bars(stage, rect(20.0, 0.0, 980.0, 400.0), &groups);
}
