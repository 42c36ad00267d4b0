//! `idle-lanes`, `occupancy` and `roofline`.

use hashgrove_assets::figures::{self, Figure};
use hashgrove_core::lesson::{banks, lanes, pipeline};
use hashgrove_tuner::{Race, Run};

fn recording() -> Run {
    let shipped = hashgrove_assets::run("sphincs-sha256-128f-simple-fors");
    Run::read(shipped.unwrap().text.as_bytes()).unwrap()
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

#[test]
fn chunks_overlap_down_to_the_slowest_stage() {
    let stages = [4.0, 8.0, 2.0];
    assert_eq!([1, 2, 64].map(|chunks| pipeline::total(stages, chunks)), [14.0, 11.0, 8.0 + 6.0 / 64.0]);
    assert_eq!(pipeline::schedule(stages, 2)[1], [2.0..4.0, 6.0..10.0, 10.0..11.0]);
    assert_eq!([4.0, 2.0].map(|gpu| pipeline::crossover(3.0, gpu, 2.0)), [Some(12.0), None]);
}

#[test]
fn each_quoted_figure_is_the_manuals() {
    let manual = [
        include_str!("../../../docs/speed.md"),
        include_str!("../../../docs/benchmarks.md"),
        include_str!("../../../docs/tuning.md"),
    ]
    .concat();
    for Figure { value, text, line } in figures::ALL {
        assert!(manual.lines().any(|own| own.contains(line) && own.contains(text)), "{line}: {text}");
        let written: f64 = text.split([' ', '%']).next().unwrap().parse().unwrap();
        assert!(
            [1.0, 1e3, 1e6, 1e9].iter().any(|unit| (written * unit / value - 1.0).abs() < 1e-9),
            "{text}"
        );
    }
}
