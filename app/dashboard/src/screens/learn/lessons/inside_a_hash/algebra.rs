//! What a hash costs a prover, and which powers a field allows.

use egui::{Align2, pos2, vec2};
use hashgrove_assets::figures::{POSEIDON2_TREE, SHA256_TREE};
use hashgrove_core::lesson::rounds::{GOLDILOCKS_FACTORS, Hash, TOY_MODULUS, collision_with_one, toy_powers};
use hashgrove_core::text::rate;

use crate::screens::learn::chart::{self, Bar};
use crate::screens::learn::lesson::large;
use crate::screens::learn::stage::{BLUE, GREEN, Look, ORANGE, Stage, rect};
use crate::theme::Ink;

pub fn draw_costs(stage: &Stage, calls: usize) {
    let hashes = [
        ("SHA-256", Hash::Sha256, BLUE),
        ("Keccak", Hash::Keccak, ORANGE),
        ("Poseidon2", Hash::Poseidon2, GREEN),
    ];
    let products = hashes.map(|(name, hash, ink)| {
        let value = (calls * hash.multiplications()) as f64;
        Bar { name, value, text: large(value), ink }
    });
    let rates = [("SHA-256", SHA256_TREE, BLUE), ("Poseidon2", POSEIDON2_TREE, GREEN)];
    let rates =
        rates.map(|(name, figure, ink)| Bar { name, value: figure.value, text: rate(figure.value), ink });
    let cheaper = products[0].value / products[2].value;
    let groups = [
        ("Products to prove, with no tables to look values up in", products.into()),
        ("Leaves of a Merkle tree a second, measured on an H200", rates.into()),
    ];
    chart::bars(stage, rect(20.0, 10.0, 980.0, 340.0), &groups);
    let slower = SHA256_TREE.value / POSEIDON2_TREE.value;
    stage.verdict(
        GREEN,
        &format!(
            "Poseidon2 takes {slower:.0} times as long as SHA-256, and {cheaper:.0} times fewer products"
        ),
    );
}

pub fn draw_powers(stage: &Stage, exponent: u32) {
    let powers = toy_powers(exponent);
    let place = |number: u64, top| rect(5.0 + 32.0 * number as f32, top, 29.0, 34.0);
    let sources = |power: u64| powers.iter().filter(|own| **own == power).count();
    stage.label(5.0, 14.0, Ink::Plain, "x");
    stage.label(5.0, 334.0, Ink::Plain, format!("x^{exponent} modulo {TOY_MODULUS}"));
    for (x, &power) in (0..).zip(&powers) {
        let ink = if sources(power) > 1 { Ink::Danger } else { GREEN };
        stage.cell(place(x, 30.0), Look::Quiet, &x.to_string());
        if (x as usize) < stage.shown(powers.len()) {
            stage.line([place(x, 30.0).center_bottom(), place(power, 280.0).center_top()], 1.2, ink);
        }
        let look = match sources(x) {
            0 => Look::Dashed,
            1 => Look::Solid(GREEN),
            _ => Look::Solid(Ink::Danger),
        };
        stage.cell(place(x, 280.0), look, &x.to_string());
    }
    match (0..TOY_MODULUS).filter(|&power| sources(power) > 0).count() {
        reached if reached == powers.len() => {
            stage.verdict(GREEN, &format!("x^{exponent} reaches all {reached} numbers: a permutation"))
        }
        reached => stage.verdict(
            Ink::Danger,
            &format!("x^{exponent} reaches only {reached} of the {TOY_MODULUS} numbers"),
        ),
    }
}

pub fn draw_goldilocks(stage: &Stage, exponent: u32) {
    stage.text(
        pos2(500.0, 24.0),
        Align2::CENTER_CENTER,
        17.0,
        Ink::Plain,
        "The prime factors of 2^64 − 2^32",
    );
    for (at, (prime, times)) in GOLDILOCKS_FACTORS.into_iter().enumerate() {
        let place = rect(110.0 + 132.0 * at as f32, 56.0, 120.0, 46.0);
        let is_shared = u64::from(exponent).is_multiple_of(prime);
        let name = if times > 1 { format!("{prime}^{times}") } else { prime.to_string() };
        stage.cell(place, if is_shared { Look::Solid(Ink::Danger) } else { Look::Quiet }, &name);
        if is_shared {
            stage.note(place.center_bottom() + vec2(0.0, 14.0), Ink::Danger, format!("divides {exponent}"));
        }
    }
    let Some(other) = collision_with_one(exponent) else {
        stage.text(
            pos2(500.0, 230.0),
            Align2::CENTER_CENTER,
            17.0,
            Ink::Plain,
            format!("None of them divides {exponent}."),
        );
        return stage.verdict(GREEN, &format!("x^{exponent} is a permutation of Goldilocks"));
    };
    let power = rect(680.0, 215.0, 120.0, 46.0);
    for (number, top) in [(1, 170.0), (other, 260.0)] {
        let place = rect(200.0, top, 280.0, 46.0);
        stage.cell(place, Look::Outlined(BLUE), &number.to_string());
        stage.arrow(
            place.right_center() + vec2(8.0, 0.0),
            power.left_center() + vec2(-8.0, (top - 215.0) / 5.0),
            Ink::Danger,
        );
    }
    stage.note(pos2(560.0, 238.0), Ink::Plain, format!("x^{exponent}"));
    stage.cell(power, Look::Solid(Ink::Danger), "1");
    stage.verdict(Ink::Danger, &format!("x^{exponent} is no permutation: 1 and {other} have the same power"));
}
