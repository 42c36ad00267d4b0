//! How long a frame of a 10,000-point run takes.

use criterion::{Criterion, criterion_group, criterion_main};
use egui::{Context, Event as Input, Pos2, RawInput, Rect, pos2, vec2};
use hashgrove_dashboard::{Dashboard, Desktop, Opening, install_theme};
use hashgrove_tuner::{Event, Point, Run};
use serde_json::json;

const POINTS: usize = 10_000;

/// A shipped run's timed points, over and over.
fn long_recording() -> Vec<u8> {
    let run =
        Run::read(hashgrove_assets::run("sphincs-sha256-128f-simple-fors").unwrap().text.as_bytes()).unwrap();
    let timed: Vec<_> = run.points().filter(|point| point.measure().is_some()).collect();
    let again = |index: usize| {
        Event::Point(Point { seconds: index as f64 / 10.0, ..timed[index % timed.len()].clone() })
    };
    let events = [Event::Started(Box::new(run.header.clone()))].into_iter().chain((0..POINTS).map(again));
    events.flat_map(|event| format!("{}\n", json!(event)).into_bytes()).collect()
}

fn frame(criterion: &mut Criterion) {
    let context = Context::default();
    install_theme(&context);
    let pipe = Opening::Pipe(Box::new(std::io::Cursor::new(long_recording())));
    let desktop = Desktop { program: "".into(), home: None, data: None };
    let mut dashboard = Dashboard::new(&context, desktop, pipe);
    let mut lay_out = || {
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0))),
            // Over the throughput plot, which then looks for the nearest point.
            events: vec![Input::PointerMoved(pos2(1600.0, 350.0))],
            ..Default::default()
        };
        dashboard.poll(&context);
        let mut output = context.run_ui(input, |ui| dashboard.show(ui));
        let shapes = std::mem::take(&mut output.shapes);
        output.drop_without_applying_deltas();
        shapes
    };
    // Until every point has arrived, and so has its dot.
    while lay_out().len() < POINTS {}

    criterion.bench_function("lay out", |bencher| bencher.iter(&mut lay_out));
    criterion.bench_function("lay out and tessellate", |bencher| {
        bencher.iter(|| context.tessellate(lay_out(), 1.0))
    });
}

criterion_group!(benches, frame);
criterion_main!(benches);
