//! The Learn screen.

use egui::accesskit::{Action, ActionData, ActionRequest};
use egui::{Event, Key, Role, Theme, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use hashgrove::{Engine, Leaves, TreeRequest};
use hashgrove_core::lesson::NAMES as LESSONS;
use hashgrove_dashboard::Opening;
use hashgrove_tests::trial::{Trial, trial};
use hashgrove_tests::trials;

use crate::Outcome;
use crate::window::{BINARY, Window};

const PROJECTOR: egui::Vec2 = vec2(1280.0, 720.0);

pub fn tests() -> Vec<Trial> {
    let mut tests = trials![
        a_typed_leaf_is_proved_and_tampered_with,
        signing_twice_opens_the_key,
        play_goes_on_by_itself_and_pause_holds,
        the_arrow_keys_drive_a_presentation,
    ];
    tests.extend(
        LESSONS.map(|name| trial(format!("lesson_plays_to_its_end::{name}"), move || plays_to_its_end(name))),
    );
    tests
}

fn open(lesson: &str) -> Window {
    let mut window = Window::open(BINARY, Opening::Lesson(lesson.into()));
    window.harness.set_size(PROJECTOR);
    window.settle().sees("step 1 of");
    window
}

impl Window {
    fn slide(&mut self, name: &str, value: f64) -> &mut Self {
        let slider =
            self.harness.query_all_by_label(name).find(|node| node.accesskit_node().role() == Role::Slider);
        let (target_node, target_tree) = slider.unwrap().accesskit_node().locate();
        let data = Some(ActionData::NumericValue(value));
        self.harness.event(Event::AccessKitActionRequest(ActionRequest {
            action: Action::SetValue,
            target_node,
            target_tree,
            data,
        }));
        self.settle()
    }

    /// Each with its least and its greatest value.
    fn sliders(&self) -> Vec<(String, [f64; 2])> {
        let nodes = self.harness.query_all_by_role(Role::Slider).map(|node| node.accesskit_node());
        nodes
            .map(|node| {
                (
                    node.label().unwrap(),
                    [node.min_numeric_value().unwrap(), node.max_numeric_value().unwrap()],
                )
            })
            .collect()
    }

    fn go_on_to(&mut self, text: &str) -> &mut Self {
        while !self.has(text) {
            self.click("Next");
        }
        self
    }

    fn slide_picture(&mut self, name: &str) -> &mut Self {
        self.pictures(name, [("small", Theme::Dark, vec2(1024.0, 640.0)), ("720", Theme::Light, PROJECTOR)])
    }
}

/// Once as it comes, and then with every slider at either end and with odd text.
fn plays_to_its_end(lesson: &str) -> Outcome {
    let mut window = open(lesson);
    // The real window takes these letters from the desktop's fonts.
    window.harness.ctx.set_missing_glyph_policy(egui::MissingGlyphPolicy::Tofu);
    let long = "é木🌳 ".repeat(5000);
    for (pass, text) in [("", "a"), ("least-", ""), ("most-", &*long)] {
        for step in 1.. {
            for (name, [least, most]) in window.sliders().into_iter().filter(|_| !pass.is_empty()) {
                window.slide(&name, if pass == "least-" { least } else { most });
            }
            let field = window
                .harness
                .query_all_by_role(Role::TextInput)
                .next()
                .and_then(|node| node.accesskit_node().label());
            if let Some(field) = field.filter(|_| step == 1 && !pass.is_empty()) {
                window.control(&field).set_text_value_accesskit(text);
            }
            window.unfold().slide_picture(&format!("learn-{lesson}-{pass}{step:02}"));
            assert!(!window.has("NaN") && !window.has("inf%"), "{:#?}", window.texts());
            if window.has("The answer") {
                break;
            }
            window.click(if window.has("Try this") { "Answer" } else { "Next" });
        }
        assert!(!window.is_enabled("Next"));
        window.click("Reset").sees("step 1 of");
    }
    Ok(())
}

fn a_typed_leaf_is_proved_and_tampered_with() -> Outcome {
    let (mut window, leaves) = (open("merkle"), ["apple", "grün", "cedar"]);
    let root = Engine::new().unwrap().build_tree(TreeRequest::new(
        "rfc6962".parse::<hashgrove::TreeScheme>().unwrap(),
        Leaves::list(&leaves),
    ));
    let root = &root.unwrap().root.to_string()[..8];
    window.slide("Leaves", 3.0).fill("Leaf 1", leaves[1]).go_on_to("hash 2 of 2");
    window.sees(&format!("= {root}, which is the root: accepted"));
    window.click("Hash of leaf 2").sees("hash 1 of 1").sees(&format!("= {root}"));
    window.click("Next").click("Sibling 1").sees(&format!("the root is {root}: refused"));
    window
        .go_on_to("Two lists, one root")
        .sees("and the same root")
        .click("Poseidon")
        .sees("two different roots");
    Ok(())
}

fn signing_twice_opens_the_key() -> Outcome {
    let mut window = open("one-time");
    window.go_on_to("A way to cheat").sees("this toy key: 54").click("Next").sees("this toy key: 0");
    window
        .go_on_to("Why state matters")
        .sees("A forgery of (9, 12)")
        .slide("To forge", 0.0)
        .sees("still secret");
    window.click("Next").slide("Message", 0.0).slide("Second", 255.0).sees("this toy key: 254");
    Ok(())
}

fn play_goes_on_by_itself_and_pause_holds() -> Outcome {
    let mut window = open("ggm");
    window.click("Play").click("Pause").unfold().sees("step 1 of 6");
    window
        .click("Play")
        .unfold()
        .sees("step 5 of 6")
        .sees("Try this")
        .click("Back")
        .sees("From 3 seeds: 7 of the 8 leaves");
    Ok(())
}

fn the_arrow_keys_drive_a_presentation() -> Outcome {
    let mut window = Window::on("Learn");
    window.harness.set_size(PROJECTOR);
    window
        .click("Present")
        .press(Key::ArrowRight)
        .press(Key::ArrowRight)
        .press(Key::ArrowLeft)
        .sees("A Merkle tree: step 2 of");
    assert!(!window.has("Overview"));
    for name in LESSONS {
        window
            .press(Key::ArrowRight)
            .unfold()
            .pictures(&format!("present-{name}"), [("720", Theme::Dark, PROJECTOR)]);
        window.press(Key::ArrowDown);
    }
    window.sees("Occupancy and banks: step 2").press(Key::ArrowUp).sees("Why GPUs idle on trees: step 1");
    window.press(Key::Escape).sees("Overview").click("3. SLH-DSA").sees("SLH-DSA: step 1");
    Ok(())
}
