//! The Recordings screen, and exporting its figures.

use std::fs;

use egui::{Key, vec2};
use hashgrove_dashboard::Opening;
use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;

use crate::Outcome;
use crate::window::{BINARY, Window};

const SIGNING: &str = "slh-dsa-sha2-128f-sign";
const FORS: &str = "sphincs-sha256-128f-simple-fors";
const HEATMAP: &str = "Export Heatmap, fors: the best over the other knobs";

pub fn tests() -> Vec<Trial> {
    trials![
        a_recording_is_played_paused_and_scrubbed,
        the_winner_is_marked_and_explained,
        each_cell_gives_its_figures_or_its_reason,
        a_figure_is_exported_three_ways,
        a_corrupt_recording_shows_its_cause,
        no_figure_in_a_recording_breaks_the_window,
    ]
}

fn text_of(name: &str) -> &'static str {
    hashgrove_assets::run(name).unwrap().text
}

fn showing(text: &str) -> Window {
    let mut window = Window::on("Recordings");
    fs::write(window.path("mine.jsonl"), text).unwrap();
    window.fill_path("Open a recording", "mine.jsonl");
    window
}

fn a_recording_is_played_paused_and_scrubbed() -> Outcome {
    let mut window = Window::on("Recordings");
    window.wait_for("Finished").sees("Recording").sees("155 k").sees("+0.0%").picture("recordings-pruned");
    window.click("Play").sees("Searching").sees("Best so far").click("Pause");
    window.control("Time").set_value_accesskit(20.0);
    window.settle().sees("20.0 of 56.8 s").picture("recordings-paused").settle().sees("20.0 of 56.8 s");
    window.choose("Speed", "16×").press(Key::Space).sees("Pause").wait_for("Finished").settle().sees("Play");
    window
        .choose("Stage", "wots")
        .sees("Heatmap, wots")
        .choose("Across", "wots.ptx")
        .sees("wots.ptx 1 · wots.registers");
    Ok(())
}

fn the_winner_is_marked_and_explained() -> Outcome {
    let mut window = Window::on("Recordings");
    window.wait_for("Finished").sees("Over naive +68").sees("fors.trees 128").sees("wots.registers 128");
    for mark in [
        "winner at fors.stretch 64, fors.trees 128",
        "default at fors.stretch 64",
        "naive at fors.stretch 1, fors.trees 1",
    ] {
        window.sees(mark);
    }
    window.sees("Timed only in the whole job: ").sees("The peak did not win: in the whole job it gave");
    window.sees("The naive point takes 68").sees("copies: +").sees("idle lanes: +").sees("unexplained: +");
    assert!(!window.has("Pruned: "));
    window.choose("Second point", "the default").sees("are one point");
    Ok(())
}

fn each_cell_gives_its_figures_or_its_reason() -> Outcome {
    let mut window = Window::on("Recordings");
    window.click(FORS).wait_for("Finished").sees("keys a second").sees("limited by registers");
    window
        .sees("Occupancy by block size")
        .sees("Occupancy by registers")
        .sees("Power")
        .picture("recordings-exhaustive");

    window.harness.hover_at(window.control("Heatmap").rect().left_top() + vec2(5.0, 5.0));
    window.wait_for("fors.stretch 1 · fors.trees 256").sees("Pruned: a block of").picture("recordings-hover");
    window.harness.remove_cursor();

    window.control("Heatmap").focus();
    window.settle();
    [Key::ArrowDown, Key::ArrowLeft].repeat(12).into_iter().for_each(|key| window.harness.key_press(key));
    window.press(Key::ArrowUp).sees("fors.stretch 1 · fors.trees 2");
    window.sees("the winner").click("Keep this cell").control("Heatmap").focus();
    window
        .settle()
        .press(Key::ArrowRight)
        .sees("longer than the kept cell: 1.33 M against 1.75 M keys a second");
    window.sees("barriers: +").sees("fors.stretch 2 against 1").picture("recordings-why");
    [Key::ArrowDown, Key::ArrowRight].repeat(8).into_iter().for_each(|key| window.harness.key_press(key));
    window.settle().sees("Of its time it loses 97% to partial warps");
    Ok(())
}

fn a_figure_is_exported_three_ways() -> Outcome {
    let mut window = showing(&text_of(FORS).replace("fors.trees", "=<b>&"));
    let mut export = |figure: &str, name: &str| {
        let path = window.path(name);
        window
            .wait_for("Finished")
            .click(figure)
            .fill_path("File", name)
            .click("Save")
            .wait_for("Saved")
            .picture("export");
        window.click("Close");
        std::env::var_os("HASHGROVE_PICTURES")
            .map(|folder| fs::copy(&path, std::path::Path::new(&folder).join(name)));
        fs::read(path).unwrap()
    };
    let svg = String::from_utf8(export(HEATMAP, "heatmap.svg")).unwrap();
    assert!(
        svg.contains(">=&lt;b&gt;&amp;</text>")
            && svg.contains("from a recording")
            && svg.contains(">2.30 M<")
    );
    let svg = String::from_utf8(export("Export Throughput, fors", "throughput.svg")).unwrap();
    assert_eq!(svg.matches("<circle").count(), 570 + 1, "a dot for each point, and one in the legend");

    let csv = String::from_utf8(export(HEATMAP, "heatmap.csv")).unwrap();
    assert!(csv.starts_with("fors.stretch,'=<b>&,outcome,keys a second,reason\n1,1,measured,"), "{csv:.200}");
    assert_eq!(csv.lines().count(), 1 + 7 * 12);

    let mut reader =
        png::Decoder::new(std::io::Cursor::new(export(HEATMAP, "heatmap.PNG"))).read_info().unwrap();
    let mut pixels = vec![0; 1800 * 1120 * 4];
    reader.next_frame(&mut pixels).unwrap();
    let at_the_peak = pixels.chunks(4).filter(|pixel| *pixel == [253, 231, 37, 255]).count();
    assert!(at_the_peak > 5000, "{at_the_peak}");

    window.click(HEATMAP).fill_path("File", "no/folder.svg").click("Save").wait_for("Failed: cannot write");
    window.fill("File", "plot.pdf").sees("End the name in");
    Ok(())
}

fn a_corrupt_recording_shows_its_cause() -> Outcome {
    let mut lines: Vec<_> = text_of(FORS).lines().collect();
    lines[299] = "{\"event\":\"point\"";
    let mut window = showing(&lines.join("\n"));
    window
        .wait_for("Failed: cannot read")
        .sees("line 300 is corrupt")
        .wait_for("Cut short")
        .picture("recordings-corrupt");
    window.click(SIGNING).wait_for("Finished");

    showing("").wait_for("Failed: cannot read").sees("not a recording");
    showing(&text_of(SIGNING).replacen("\"version\":1", "\"version\":9", 1))
        .wait_for("Failed: cannot")
        .sees("version 9");
    Window::open(BINARY, Opening::Recording("missing.jsonl".into()))
        .wait_for("Failed: cannot read missing.jsonl");
    Ok(())
}

/// Each numeric field in turn, wherever it stands, is set to an extreme.
fn no_figure_in_a_recording_breaks_the_window() -> Outcome {
    fn replace(value: &mut serde_json::Value, field: &str, extreme: &serde_json::Value) {
        value.as_array_mut().into_iter().flatten().for_each(|item| replace(item, field, extreme));
        for (name, own) in value.as_object_mut().into_iter().flatten() {
            if name == field && own.is_number() {
                *own = extreme.clone()
            } else {
                replace(own, field, extreme)
            }
        }
    }
    let lines: Vec<_> = text_of(FORS).lines().collect();
    let short = [&lines[..12], &lines[lines.len() - 1..]].concat();
    let mut window = Window::on("Recordings");
    let wholes = [
        "threads",
        "registers",
        "shared_bytes",
        "warps",
        "blocks",
        "partitions",
        "fors.trees",
        "size",
        "multiprocessors",
    ];
    let wholes = wholes.into_iter().flat_map(|field| [0, u32::MAX].map(|extreme| (field, extreme.into())));
    let reals = ["seconds", "per_second", "meter_watts", "share"];
    let reals =
        reals.into_iter().flat_map(|field| [-1e308, 1e-308, 1e308].map(|extreme| (field, extreme.into())));
    for (index, (field, extreme)) in wholes.chain(reals).enumerate() {
        let changed = short.iter().map(|line| {
            let mut event = serde_json::from_str(line).unwrap();
            replace(&mut event, field, &extreme);
            format!("{event}\n")
        });
        let name = format!("{index}.jsonl");
        fs::write(window.path(&name), changed.collect::<String>()).unwrap();
        window
            .drop_file(&name)
            .wait_until(|window| window.has("Finished") || window.has("is corrupt"))
            .click("Play");
    }
    Ok(())
}
