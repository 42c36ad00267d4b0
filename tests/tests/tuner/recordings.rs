//! Reading recordings, whole or not, and plotting them.

use hashgrove_tests::toy_card::ToyCard;
use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;
use hashgrove_tuner::heatmap::{Cell, Heatmap};
use hashgrove_tuner::{End, Event, Run, Strategy};
use serde_json::json;

use crate::{Outcome, tune};

pub fn tests() -> Vec<Trial> {
    trials![
        a_recording_opens_however_it_was_saved,
        a_cut_recording_is_read_as_far_as_it_goes,
        what_is_no_recording_is_named,
        the_heatmap_has_the_best_of_each_cell,
    ]
}

fn run(strategy: Strategy) -> Run {
    let card = &mut ToyCard::new(0, false);
    tune(&card.header(strategy), card).0
}

fn write(run: &Run) -> String {
    let started = Event::Started(Box::new(run.header.clone()));
    [&started].into_iter().chain(&run.events).map(|event| format!("{}\n", json!(event))).collect()
}

fn a_recording_opens_however_it_was_saved() -> Outcome {
    let text = write(&run(Strategy::Pruned));
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let with_more = text.replace("{\"event\"", "{\"later_field\":1,\"event\"");
    for saved in
        [text.clone().into_bytes(), windows.into_bytes(), utf16, with_more.into_bytes(), text.trim().into()]
    {
        assert!(write(&Run::read(&saved[..]).unwrap()) == text);
    }
    Ok(())
}

fn a_cut_recording_is_read_as_far_as_it_goes() -> Outcome {
    let text = write(&run(Strategy::Pruned));
    let second_point = text.match_indices('\n').nth(2).unwrap().0;
    for length in (second_point..text.len() - 1).step_by(9973) {
        let run = Run::read(&text.as_bytes()[..length]).unwrap();
        assert_eq!(run.events.len(), text[..=length].matches('\n').count() - 1);
        assert!(run.summary().is_none());
        assert_eq!(run.summary_so_far().unwrap().end, End::Interrupted);
    }
    Ok(())
}

fn what_is_no_recording_is_named() -> Outcome {
    let text = write(&run(Strategy::Pruned));
    for (corrupt, cause) in [
        (String::new(), "not a recording"),
        ("{\"op\":\"sign\"}\n".into(), "not a recording"),
        (
            "{\"event\":\"started\",\"version\":2}\n".into(),
            "of version 2, and this hashgrove reads version 1",
        ),
        (text.replacen("\"outcome\"", "\"outcom\"", 1), "line 2 is corrupt: missing field `outcome`"),
        (text.replacen("\"stage\":0,\"knobs\"", "\"stage\":9,\"knobs\"", 1), "line 2 is corrupt"),
        (text.replacen("[1,2,3,4]", "[]", 1), "line 1 is corrupt: knob \"fusion\""),
        (text.repeat(2), "a second run starts here"),
        (text.clone() + &" ".repeat(2 << 20), "too large"),
    ] {
        let message = Run::read(corrupt.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    Ok(())
}

fn the_heatmap_has_the_best_of_each_cell() -> Outcome {
    let run = run(Strategy::Exhaustive);
    let panels = Heatmap::usual(&run);
    assert_eq!(
        Vec::from_iter(panels.iter().map(|panel| [&*panel.x.name, &panel.y.name])),
        [["stretch", "trees"], ["grid", "trees"]]
    );

    let (panel, peak) = (&panels[0], run.best(0).unwrap().1.per_second);
    assert_eq!((panel.range.1, &panel.rows[11][0]), (peak, &Cell::Pruned("the block is too large".into())));
    // Only a stretch of 32 is within 2% of the best, and not with one tree to a block.
    assert!(panel.is_near_peak(8, 5) && !panel.is_near_peak(0, 5) && !panel.is_near_peak(8, 3));
    Ok(())
}
