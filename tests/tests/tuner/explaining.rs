//! The model's explanations beside the exhaustive recordings, and the shipped counts of registers.

use hashgrove_core::catalogue::Entry;
use hashgrove_core::job::Operation;
use hashgrove_cuda::Nvrtc;
use hashgrove_model::registers::{SHIPPED, USUAL_ARCHITECTURE};
use hashgrove_model::{CARDS, Cause, Model, Why};
use hashgrove_tests::trial::{Missing, Trial};
use hashgrove_tests::{sample, trials};
use hashgrove_tuner::heatmap::{Cell, Heatmap};
use hashgrove_tuner::{Point, Run, Space, Strategy};

use crate::Outcome;

pub fn tests() -> Vec<Trial> {
    trials![
        the_model_explains_most_of_each_exhaustive_run,
        each_kind_of_slow_cell_gets_its_own_cause,
        a_single_stream_is_slower_for_its_copies,
        every_shipped_winner_is_on_its_maps_and_explained,
        every_default_kernel_has_its_registers,
        the_shipped_registers_are_the_compilers,
    ]
}

fn shipped(name: &str) -> Run {
    Run::read(hashgrove_assets::run(name).unwrap().text.as_bytes()).unwrap()
}

fn all_shipped() -> impl Iterator<Item = Run> {
    hashgrove_assets::runs().map(|run| shipped(run.name))
}

fn unexplained(why: &Why) -> f64 {
    why.reasons.iter().find(|reason| reason.cause == Cause::Unexplained).unwrap().factor
}

/// Every point is held against the peak.
fn the_model_explains_most_of_each_exhaustive_run() -> Outcome {
    for run in all_shipped().filter(|run| run.header.strategy == Strategy::Exhaustive) {
        let (model, (peak, best)) =
            (Model::of(&run.header.workload).unwrap(), run.best(Space::WHOLE).unwrap());
        let (mut gaps, mut rests, mut named, mut slow) = (Vec::new(), Vec::new(), 0, 0);
        for (point, measure) in run.points().filter_map(|point| Some((point, point.measure()?))) {
            let (why, ratio) = (model.why(point, peak).unwrap(), best.per_second / measure.per_second);
            assert!((why.reasons.iter().map(|own| own.factor).product::<f64>() / ratio - 1.0).abs() < 1e-9);
            slow += usize::from(ratio > 1.5);
            named += usize::from(ratio > 1.5 && why.reasons[0].cause != Cause::Unexplained);
            gaps.push(ratio.ln());
            rests.push(unexplained(&why).ln().abs());
        }
        let squares = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>();
        let explained = 1.0 - squares(&rests) / squares(&gaps);
        rests.sort_by(f64::total_cmp);
        let (median, scheme) = (rests[rests.len() / 2].exp_m1(), &run.header.workload.scheme);
        println!(
            "{scheme}: {:.1}% explained, a median of {:.1}% left, a cause first for {named} of {slow}",
            100.0 * explained,
            100.0 * median
        );
        assert!(explained > 0.98 && median < 0.1 && 100 * named >= 90 * slow);
    }
    Ok(())
}

fn each_kind_of_slow_cell_gets_its_own_cause() -> Outcome {
    let run = shipped("sphincs-sha256-128f-simple-fors");
    let model = Model::of(&run.header.workload).unwrap();
    let at = |values: [u32; 3]| {
        let knobs = ["fors.stretch", "fors.trees", "fors.grid"].map(String::from).into_iter().zip(values);
        run.point(Space::WHOLE, &knobs.collect()).unwrap()
    };
    let peak = [64, 64, 0];
    for (slower, faster, cause) in [
        // As many lanes are at work in both.
        ([2, 2, 0], [1, 2, 0], Cause::Barriers),
        ([64, 1, 0], peak, Cause::PartialWarps),
        ([2, 1, 0], peak, Cause::IdleLanes),
        ([2, 1, 128], [2, 1, 0], Cause::Occupancy),
    ] {
        let why = model.why(at(slower), at(faster)).unwrap();
        assert_eq!(why.reasons[0].cause, cause, "{slower:?}");
        assert!((0.8..1.25).contains(&unexplained(&why)), "{slower:?}");
    }

    // One block for each multiprocessor, and a few more.
    let run = shipped("sphincs-sha256-256f-simple-fors");
    let is_it = |point: &&Point| point.candidate.knobs.values().eq(&[0, 512, 256]);
    let why = Model::of(&run.header.workload)
        .unwrap()
        .why(run.points().find(is_it).unwrap(), run.best(0).unwrap().0);
    assert_eq!(why.unwrap().reasons[0].cause, Cause::LastWave);
    Ok(())
}

fn a_single_stream_is_slower_for_its_copies() -> Outcome {
    let run = shipped("slh-dsa-sha2-128f-sign");
    let naive = run.header.workload.space.naive().unwrap();
    let mut overlapped = naive.clone();
    overlapped.insert("streams".into(), 4);
    let [naive, overlapped] = [naive, &overlapped].map(|knobs| run.point(Space::WHOLE, knobs).unwrap());
    let why = Model::of(&run.header.workload).unwrap().why(naive, overlapped).unwrap();
    assert!(why.reasons.iter().any(|reason| reason.cause == Cause::Copies && reason.factor > 1.03));
    Ok(())
}

fn every_shipped_winner_is_on_its_maps_and_explained() -> Outcome {
    for run in all_shipped().filter(|run| run.summary().is_some()) {
        let (summary, workload) = (run.summary().unwrap(), &run.header.workload);
        assert!(summary.noise.is_some(), "{} has no winner", workload.scheme);
        for panel in Heatmap::usual(&run) {
            let (row, column) = panel.place_of(&summary.best).unwrap();
            assert!(
                matches!(panel.rows[row][column], Cell::Measured(_) | Cell::InWholeJob),
                "{}",
                workload.scheme
            );
        }
        let [naive, winner] = [workload.space.naive().unwrap(), &workload.space.varying(&summary.best)]
            .map(|knobs| run.point(Space::WHOLE, knobs).unwrap());
        assert!(Model::of(workload).unwrap().why(naive, winner).is_some(), "{}", workload.scheme);
    }
    Ok(())
}

fn every_job() -> impl Iterator<Item = (Entry, Operation)> {
    Entry::all().flat_map(|scheme| scheme.operations().iter().map(move |&operation| (scheme, operation)))
}

fn every_default_kernel_has_its_registers() -> Outcome {
    for (scheme, operation) in every_job() {
        for card in &CARDS {
            let kernels = Model::on_card(scheme, operation, card).default_kernels();
            let job = format!("{} {} on {}", scheme.name(), operation.name(), card.name);
            assert!(!kernels.is_empty(), "{job}");
            for own in kernels {
                assert_eq!(
                    own.kernel.occupancy.is_some_and(|own| own.blocks > 0),
                    card.multiprocessor.is_some(),
                    "{job}"
                );
                let is_counted = card.architecture != USUAL_ARCHITECTURE || !own.is_estimate;
                assert!(is_counted, "{job}: run the example `registers` of hashgrove-model");
            }
        }
    }
    Ok(())
}

/// Compiling them all takes minutes, so this takes one job's, in rotation.
fn the_shipped_registers_are_the_compilers() -> Outcome {
    let nvrtc = Nvrtc::load().map_err(|problem| Missing::Tool(problem.to_string()))?;
    if SHIPPED.compiler != format!("NVRTC {}", nvrtc.version) {
        return Err(Missing::Tool(format!("the registers were counted by {}", SHIPPED.compiler)));
    }
    let schemes = Vec::from_iter(Entry::usual());
    let scheme = schemes[sample::seed() % schemes.len()];
    for own in Model::on_card(scheme, scheme.operations()[0], &CARDS[0]).default_kernels() {
        let report = nvrtc.report(&own.source, 90).unwrap();
        let cause = "run the example `registers` of hashgrove-model with --all";
        assert_eq!(
            [report.registers, report.spill_bytes],
            [own.kernel.registers, own.kernel.spill_bytes],
            "{cause}"
        );
    }
    Ok(())
}
