//! The trees that a signature passes through: all of them small, and any one opened.

use egui::{Align2, Rect, pos2, vec2};
use hashgrove_core::lesson::signature::{Followed, OpenTree, Part};

use crate::screens::learn::lesson::short;
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, PINK, Stage, rect};
use crate::screens::learn::tree_picture::TreePicture;
use crate::theme::Ink;

/// A tree as a triangle, with the way up from one of its leaves.
fn draw_triangle(stage: &Stage, place: Rect, (leaf, leaves): (usize, usize), ink: Ink) {
    let [top, left, right] = [place.center_top(), place.left_bottom(), place.right_bottom()];
    [[top, left], [left, right], [right, top]].into_iter().for_each(|side| stage.line(side, 1.2, Ink::Weak));
    let foot = left.lerp(right, (leaf as f32 + 0.5) / leaves as f32);
    stage.line([foot, top], 2.2, ink);
    stage.cell(Rect::from_center_size(foot, vec2(8.0, 8.0)), Look::Solid(ink), "");
}

/// Returns the tree that is clicked.
pub fn draw_fors(stage: &mut Stage, followed: &Followed) -> Option<usize> {
    let mut clicked = None;
    let Followed { digest, params, fors_key, .. } = followed;
    for (tree, &leaf) in digest.fors_leaves.iter().enumerate().take(stage.shown(params.k)) {
        let place = rect(9.0 + 90.0 * (tree % 11) as f32, 14.0 + 114.0 * (tree / 11) as f32, 80.0, 70.0);
        draw_triangle(stage, place, (leaf as usize, 1 << params.a), ORANGE);
        stage.note(place.center_bottom() + vec2(0.0, 16.0), Ink::Plain, format!("leaf {leaf}"));
        clicked = clicked.or(stage.is_clicked(place, &format!("Open tree {tree}")).then_some(tree));
    }
    let key = format!("The {} roots are hashed into one FORS public key: {}", params.k, short(fors_key, 8));
    stage.verdict(ORANGE, &key);
    clicked
}

pub fn draw_fors_tree(stage: &Stage, followed: &Followed, number: usize, tree: &OpenTree) {
    let picture = TreePicture::of_dots(rect(0.0, 30.0, 730.0, 250.0), tree.height);
    picture.draw_path(stage, tree.leaf, |level, index| tree.node(level, index));
    let foot = picture.place(0, tree.leaf).center_bottom();
    let secret = Rect::from_center_size(pos2(foot.x.clamp(55.0, 675.0), 330.0), vec2(110.0, 26.0));
    stage.arrow(secret.center_top(), foot + vec2(0.0, 3.0), PINK);
    stage.cell(secret, Look::Solid(PINK), &short(followed.bytes_of(Part::ForsSecret(number)), 8));
    stage.note(secret.center_bottom() + vec2(0.0, 11.0), Ink::Weak, format!("secret {}", tree.leaf));
    let root = short(tree.node(tree.height, 0), 8);
    stage.verdict(
        ORANGE,
        &format!("One secret and {} siblings lead to {root}, the root of FORS tree {number}", tree.height),
    );
}

/// Roots that are as in `before` are green. Returns the layer that is clicked.
pub fn draw_hypertree(stage: &mut Stage, followed: &Followed, before: Option<&Followed>) -> Option<usize> {
    let mut clicked = None;
    let Followed { layers, params, public_root, .. } = followed;
    let shown = stage.shown(layers.len());
    for (number, layer) in layers.iter().enumerate().take(shown) {
        // Two flights of stairs, each rising to the right.
        let (column, flight) = ((number % 11) as f32, (number / 11) as f32);
        let place = rect(9.0 + 90.0 * column, 268.0 - 168.0 * flight - 7.0 * column, 70.0, 46.0);
        let (root, is_top) =
            (rect(place.left() + 9.0, place.top() - 24.0, 52.0, 22.0), number + 1 == layers.len());
        draw_triangle(stage, place, (layer.leaf as usize, 1 << params.h_prime), BLUE);
        let is_as_before = before.is_some_and(|before| before.layers[number].root == layer.root);
        clicked = clicked.or(stage.is_clicked(place, &format!("Open layer {number}")).then_some(number));
        stage.cell(
            root,
            if is_top || is_as_before { Look::Solid(GREEN) } else { Look::Outlined(BLUE) },
            &short(&layer.root, 4),
        );
        stage.note(
            place.center_bottom() + vec2(0.0, 23.0),
            Ink::Weak,
            format!("layer {number}\nleaf {}", layer.leaf),
        );
        if number == 10 {
            stage.note(root.center_top() - vec2(0.0, 12.0), Ink::Weak, "to layer 11");
        } else if !is_top {
            stage.arrow(
                root.right_center() + vec2(3.0, 4.0),
                place.right_bottom() + vec2(17.0, -10.0),
                Ink::Weak,
            );
        }
    }
    if shown == layers.len() && layers[shown - 1].root == *public_root {
        let end = format!("The top root is {}, which is PK.root: accepted", short(public_root, 8));
        stage.verdict(GREEN, &end);
    }
    if before.is_some() {
        stage.legend(
            9.0,
            9.0,
            &[(Look::Solid(GREEN), "as for the message before"), (Look::Outlined(BLUE), "changed")],
        );
    }
    clicked
}

pub fn draw_layer(stage: &Stage, followed: &Followed, layer: usize, tree: &OpenTree) {
    let picture = TreePicture::of_dots(rect(0.0, 30.0, 730.0, 130.0), tree.height);
    picture.draw_path(stage, tree.leaf, |level, index| tree.node(level, index));

    let (digits, length) = (followed.digits_in(layer), 1 << followed.params.lg_w);
    let chains = rect(15.0, 200.0, 20.0 * digits.len() as f32, 9.0 * length as f32);
    let foot = picture.place(0, tree.leaf).center_bottom();
    [chains.left_top(), chains.right_top()]
        .into_iter()
        .for_each(|corner| stage.line([corner, foot], 1.0, Ink::Weak));
    for (chain, &digit) in digits.iter().enumerate() {
        let x = chains.left() + 20.0 * chain as f32;
        for step in 0..length {
            let ink = [(step == digit, PINK), (step > digit, ORANGE)]
                .into_iter()
                .find(|own| own.0)
                .map(|own| own.1);
            stage.patch(rect(x + 4.0, chains.bottom() - 9.0 * (step + 1) as f32, 12.0, 7.5), ink);
        }
        stage.note(pos2(x + 10.0, chains.bottom() + 10.0), Ink::Plain, format!("{digit:x}"));
    }
    stage.legend(760.0, 230.0, &[(Look::Solid(ORANGE), "hashed on, to the chain's end")]);
    stage.legend(760.0, 260.0, &[(Look::Solid(PINK), "in the signature")]);
    stage.legend(760.0, 290.0, &[(Look::Quiet, "secret")]);
    stage.text(
        pos2(760.0, chains.bottom() + 10.0),
        Align2::LEFT_CENTER,
        14.0,
        Ink::Weak,
        "what is signed, and its checksum",
    );

    let below =
        layer.checked_sub(1).map_or("the FORS key".into(), |below| format!("the root of layer {below}"));
    let [signed, root] = [&followed.signed_in(layer)[..], tree.node(tree.height, 0)].map(|own| short(own, 8));
    stage.verdict(BLUE, &format!("Key {} signs {signed}, {below}, and leads to the root {root}", tree.leaf));
}
