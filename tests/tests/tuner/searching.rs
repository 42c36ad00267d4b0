//! What the strategies find, and what they refuse to believe.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use hashgrove_tests::toy_card::{ToyCard, config};
use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;
use hashgrove_tuner::{
    Candidate, End, Event, Failure, Objective, Outcome as Fate, Point, Replay, Run, Space, Strategy,
    TuneError, sweep,
};

use crate::{Outcome, tune, tune_until};

pub fn tests() -> Vec<Trial> {
    trials![
        pruned_nears_the_best_of_an_exhaustive_run_in_few_points,
        parts_are_tuned_apart_and_confirmed_together,
        energy_can_be_the_objective,
        a_tie_keeps_the_present_choice,
        a_finalist_that_fails_when_timed_again_cannot_win,
        stopping_keeps_the_best_so_far,
        a_spent_budget_keeps_the_best_so_far,
        a_run_in_which_nothing_works_says_why,
        a_short_budget_declares_no_winner,
        a_slow_device_still_gets_its_finals,
        noise_never_makes_a_slower_point_win,
        no_lead_is_believed_in_great_noise,
        every_stage_times_what_is_in_use,
        a_sweep_times_its_points_and_no_others,
    ]
}

fn pruned_nears_the_best_of_an_exhaustive_run_in_few_points() -> Outcome {
    for seed in 0..9 {
        let card = &mut ToyCard::new(seed, false);
        card.best_stretch = seed as f64;
        let (run, all) = tune(&card.header(Strategy::Exhaustive), card);
        assert_eq!((run.points().count() as u64, all.candidates), (9 * 12 * 4 * 6, 9 * 12 * 4 * 6));

        let (_, few) = tune(&card.header(Strategy::Pruned), &mut Replay::new(&run));
        assert!(few.per_second >= 0.98 * run.best(0).unwrap().1.per_second, "{few:?} beside {all:?}");
        assert!(all.measured >= 300 && few.measured * 100 <= all.measured * 15, "{few:?} beside {all:?}");
    }
    Ok(())
}

fn parts_are_tuned_apart_and_confirmed_together() -> Outcome {
    let card = &mut ToyCard::new(1, true);
    let (run, summary) = tune(&card.header(Strategy::Pruned), card);
    let best = ["stretch", "streams", "cap", "asm", "fixed"].map(|name| summary.best[name]);
    assert_eq!((best, summary.kept_present, summary.end), ([32, 4, 96, 1, 7], false, End::Complete));
    assert!((summary.per_second / card.true_rate(0, &summary.best) - 1.0).abs() <= card.noise);
    assert_eq!(
        summary.joules_per_item.map(|joules| (joules * summary.per_second / 10.0).round()),
        Some(39.0)
    );

    let has = |test: &dyn Fn(&Fate) -> bool| run.points().any(|point| test(&point.outcome));
    for cause in ["spills 400 bytes", "too large", "promise"] {
        assert!(has(&|fate| matches!(fate, Fate::Pruned { reason } if reason.contains(cause))), "{cause}");
    }
    assert!(
        has(&|fate| matches!(fate, Fate::Measured(measure) if measure.samples == 1)),
        "slow ones stop early"
    );
    Ok(())
}

fn energy_can_be_the_objective() -> Outcome {
    let card = &mut ToyCard::new(2, true);
    let mut header = card.header(Strategy::Pruned);
    header.objective = Objective::Energy;
    let (_, summary) = tune(&header, card);
    assert_eq!([summary.best["asm"], summary.best["cap"]], [0, 96]);

    header.workload.has_power_meter = false;
    let refusal =
        hashgrove_tuner::tune(&header, card, (Instant::now(), &AtomicBool::new(false)), &mut |_| {});
    assert!(matches!(refusal, Err(TuneError::NoPowerMeter)));
    Ok(())
}

fn a_tie_keeps_the_present_choice() -> Outcome {
    for seed in 0..10 {
        let card = &mut ToyCard::new(seed, false);
        card.noise = 0.02;
        let mut header = card.header(Strategy::Pruned);
        // 0.4% below the best.
        header.workload.space.present = config(&[("stretch", 32), ("trees", 32), ("fusion", 2), ("grid", 0)]);
        let (_, summary) = tune(&header, card);
        assert!(summary.kept_present && summary.best["fusion"] == 2, "{summary:?}");
    }
    Ok(())
}

fn a_finalist_that_fails_when_timed_again_cannot_win() -> Outcome {
    let card = &mut ToyCard::new(3, false);
    let (_, mut first) = tune(&card.header(Strategy::Exhaustive), card);
    first.best.remove("fixed");
    let lucky = Candidate { stage: 0, knobs: first.best };

    let card = &mut ToyCard::new(3, false);
    let (unlucky, mut timings) = (lucky.clone(), 0);
    card.before_timing = Box::new(move |candidate| {
        timings += usize::from(*candidate == unlucky);
        if *candidate == unlucky && timings > 1 {
            Err(Failure::Candidate("wrong this time".into()))
        } else {
            Ok(())
        }
    });
    let (run, summary) = tune(&card.header(Strategy::Exhaustive), card);
    assert!(lucky.knobs.iter().any(|(name, value)| summary.best[name] != *value));
    let has_failed = |point: &Point| point.candidate == lucky && point.measure().is_none();
    assert!(run.events.iter().any(|event| matches!(event, Event::Finalist(point) if has_failed(point))));
    Ok(())
}

fn stopping_keeps_the_best_so_far() -> Outcome {
    static STOP: AtomicBool = AtomicBool::new(false);
    let card = &mut ToyCard::new(4, false);
    let mut timings = 0;
    card.before_timing = Box::new(move |_| {
        timings += 1;
        STOP.store(timings == 10, Ordering::Relaxed);
        Ok(())
    });
    let (run, summary) = tune_until(&card.header(Strategy::Pruned), card, &STOP);
    assert_eq!((summary.end, summary.measured), (End::Interrupted, 10));
    assert!(summary.noise.is_some() && Some(summary.per_second) > summary.default_per_second, "{summary:?}");
    assert!(
        finalists(&run).all(|point| point.measure().unwrap().samples == 3),
        "the finals are the shortest"
    );
    Ok(())
}

fn a_spent_budget_keeps_the_best_so_far() -> Outcome {
    let card = &mut ToyCard::new(5, true);
    let mut header = card.header(Strategy::Exhaustive);
    header.budget_seconds = Some(4.0);
    card.before_timing = Box::new(|_| {
        std::thread::sleep(Duration::from_millis(10));
        Ok(())
    });
    // The chain comes first, and the fold would take ten seconds.
    let (_, summary) = tune(&header, card);
    assert_eq!((summary.end, summary.best["asm"], summary.best["cap"]), (End::Budget, 1, 96));
    Ok(())
}

fn a_run_in_which_nothing_works_says_why() -> Outcome {
    let card = &mut ToyCard::new(6, false);
    card.before_timing = Box::new(|_| Err(Failure::Candidate("the card is on fire".into())));
    let outcome = hashgrove_tuner::tune(
        &card.header(Strategy::Pruned),
        card,
        (Instant::now(), &AtomicBool::new(false)),
        &mut |_| {},
    );
    assert_eq!(outcome.unwrap_err().to_string(), "no configuration ran: the card is on fire");
    Ok(())
}

fn finalists(run: &Run) -> impl Iterator<Item = &Point> {
    run.events.iter().filter_map(|event| if let Event::Finalist(point) = event { Some(point) } else { None })
}

/// A challenger is far ahead when time runs out.
fn a_short_budget_declares_no_winner() -> Outcome {
    let card = &mut ToyCard::new(7, false);
    let mut header = card.header(Strategy::Pruned);
    let space = &mut header.workload.space;
    (space.present, space.default, space.naive) =
        (space.start.clone(), space.start.clone(), Some(space.default.clone()));
    let mut timings = 0;
    card.before_timing = Box::new(move |_| {
        timings += 1;
        if timings > 5 { Err(Failure::Stopped) } else { Ok(()) }
    });
    let (run, summary) = tune(&header, card);
    assert!(
        summary.naive_per_second > Some(1.1 * summary.per_second),
        "a challenger was far ahead: {summary:?}"
    );
    assert_eq!((summary.noise, summary.kept_present, summary.end), (None, true, End::Budget));
    assert!(
        run.events
            .iter()
            .any(|event| matches!(event, Event::Note { text } if text.contains("budget was too short")))
    );
    Ok(())
}

/// A search that stopped at four fifths of the budget would leave time for eight turns.
fn a_slow_device_still_gets_its_finals() -> Outcome {
    let card = &mut ToyCard::new(8, false);
    let mut header = card.header(Strategy::Exhaustive);
    header.budget_seconds = Some(4.0);
    card.before_timing = Box::new(|_| {
        std::thread::sleep(Duration::from_millis(100));
        Ok(())
    });
    let (run, summary) = tune(&header, card);
    assert!(summary.noise.is_some() && finalists(&run).count() >= 2, "{summary:?}");
    Ok(())
}

fn noise_never_makes_a_slower_point_win() -> Outcome {
    for seed in 0..60 {
        let card = &mut ToyCard::new(seed, false);
        card.noise = 0.3;
        let mut header = card.header(Strategy::Pruned);
        let best = config(&[("stretch", 32), ("trees", 32), ("fusion", 1), ("grid", 0)]);
        (header.workload.space.present, header.workload.space.default) = (best.clone(), best.clone());
        let (_, summary) = tune(&header, card);
        assert!(card.true_rate(0, &summary.best) >= 0.99 * card.true_rate(0, &best), "{seed}: {summary:?}");
    }
    Ok(())
}

fn no_lead_is_believed_in_great_noise() -> Outcome {
    let mut wide_leads = 0;
    for seed in 0..20 {
        let card = &mut ToyCard::new(seed, false);
        card.noise = 0.25;
        let mut header = card.header(Strategy::Pruned);
        let space = &mut header.workload.space;
        (space.present, space.default) = (space.start.clone(), space.start.clone());
        let (run, summary) = tune(&header, card);
        let Some(noise) = summary.noise.filter(|&noise| noise > 0.25) else { continue };
        let is_refusal = |event: &Event| matches!(event, Event::Note { text } if text.contains("too much"));
        assert!(summary.kept_present && run.events.iter().any(is_refusal), "{seed}: {summary:?}");
        let needed = (1.0 + 2.0 * noise) * summary.per_second;
        wide_leads +=
            finalists(&run).filter_map(Point::measure).filter(|own| own.per_second > needed).count();
    }
    assert!(wide_leads > 0);
    Ok(())
}

fn every_stage_times_what_is_in_use() -> Outcome {
    for strategy in [Strategy::Pruned, Strategy::Exhaustive] {
        let card = &mut ToyCard::new(9, true);
        let mut header = card.header(strategy);
        // The model would prune this shape.
        header.workload.space.present.extend(config(&[("stretch", 256), ("trees", 2)]));
        let ((run, summary), space) = (tune(&header, card), &header.workload.space);
        for stage in 0..space.stages.len() {
            let is_it = |own: &&Point| {
                own.candidate.stage == stage && space.agree_in(stage, &own.candidate.knobs, &space.present)
            };
            assert!(run.points().filter(is_it).any(|point| point.measure().is_some()), "{strategy} {stage}");
        }
        let naive = card.true_rate(Space::WHOLE, &space.start);
        assert!((summary.naive_per_second.unwrap() / naive - 1.0).abs() <= card.noise);
    }
    Ok(())
}

fn a_sweep_times_its_points_and_no_others() -> Outcome {
    let card = &mut ToyCard::new(10, true);
    let mut header = card.header(Strategy::ByHand);
    let space = &header.workload.space;
    header.by_hand = sweep(&space.default, &[&space.axes[0]], &[1].into()).unwrap();
    assert!(matches!(
        sweep(&space.default, &Vec::from_iter(&space.axes), &[].into()),
        Err(TuneError::TooManyByHand(_))
    ));
    let (run, summary) = tune(&header, card);
    assert_eq!(run.points().filter_map(Point::measure).filter(|own| own.samples == 3).count(), 2 * 9);
    assert_eq!((run.points().count(), summary.best["trees"], summary.noise.is_some()), (2 * 9, 4, true));
    Ok(())
}
