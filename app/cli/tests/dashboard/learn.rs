//! The Learn screen.

use egui::accesskit::{Action, ActionData, ActionRequest};
use egui::{Event, Key, Modifiers, Role, Theme, vec2};
use egui_kittest::Node;
use egui_kittest::kittest::{NodeT, Queryable};
use hashgrove::{Engine, Leaves, TreeRequest};
use hashgrove_core::lesson::NAMES as LESSONS;
use hashgrove_dashboard::{Dashboard, Opening};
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
        a_focused_control_keeps_its_own_keys,
        a_presentation_changes_theme_and_zooms,
        a_link_names_a_lesson_and_its_step,
        a_restored_backup_lets_anyone_forge,
        a_trees_picture_opens_when_it_is_clicked,
        each_answer_sets_the_picture_to_what_it_says,
        the_claims_about_recordings_hold,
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
    fn slider<'a>(&'a self, name: &'a str) -> Node<'a> {
        self.harness.get_by_role_and_label(Role::Slider, name)
    }

    fn slide(&mut self, name: &str, value: f64) -> &mut Self {
        let (target_node, target_tree) = self.slider(name).accesskit_node().locate();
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

    fn next(&mut self) -> &mut Self {
        self.click(if self.has("Try this") { "Answer" } else { "Next" })
    }

    fn go_on_to(&mut self, text: &str) -> &mut Self {
        while !self.has(text) {
            self.next();
        }
        self
    }

    fn dashboard(&mut self) -> &mut Dashboard {
        self.harness.state_mut().as_mut().unwrap()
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
            if window.has("where to read more") {
                break;
            }
            window.next();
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
    window.click("Play").click("Pause").unfold().sees("step 1 of 7");
    window.click("Play").unfold().sees("step 5 of 7").sees("Try this").click("Back").sees("From 1 seed");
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
    window.sees("Where the time goes: step 2").press(Key::ArrowUp).sees("Bit-slicing: step 2");
    window.press(Key::Escape).sees("Overview").click("1. A Merkle tree").sees("A Merkle tree: step 3");
    Ok(())
}

fn a_focused_control_keeps_its_own_keys() -> Outcome {
    let mut window = open("inside-a-hash");
    window.press(Key::F5).control("Message").focus();
    window.settle().press(Key::ArrowRight).press(Key::Escape).sees("step 1 of").sees("Stop presenting");

    window.go_on_to("Try this").sees("x^2 is no permutation").slider("Exponent").focus();
    window.settle().press(Key::ArrowRight).sees("Try this").sees("x^3 is no permutation");
    window.press(Key::ArrowDown).sees("Why GPUs idle on trees: step 1");
    window.press(Key::ArrowUp).sees("Try this").sees("x^3 is no permutation");
    window.press(Key::ArrowRight).sees("The answer").press(Key::Escape).sees("Overview");
    Ok(())
}

fn a_presentation_changes_theme_and_zooms() -> Outcome {
    let mut window = open("ggm");
    let theme = window.press(Key::F5).harness.ctx.theme();
    window.harness.key_press_modifiers(Modifiers::COMMAND, Key::T);
    assert_ne!(window.settle().harness.ctx.theme(), theme);
    assert_eq!(window.press(Key::T).harness.ctx.theme(), theme);

    window.go_on_to("What the co-path gives");
    // As a share of the window's.
    let width = |window: &mut Window| {
        let verdict = window.unfold().harness.get_by_label_contains("From 3 seeds").rect();
        verdict.width() / window.harness.ctx.content_rect().width()
    };
    let before = width(&mut window);
    (0..3).for_each(|_| window.harness.key_press_modifiers(Modifiers::COMMAND, Key::Plus));
    window.unfold().pictures("present-zoomed", [("720", Theme::Dark, PROJECTOR / 1.3)]);
    window.harness.set_size(PROJECTOR / 1.3);
    assert!(width(&mut window) > 1.15 * before);
    Ok(())
}

fn a_link_names_a_lesson_and_its_step() -> Outcome {
    let mut window = open("merkle");
    for (link, shown) in [
        ("ggm/2", "ggm/2"),
        ("nothing/3", "ggm/2"),
        ("ggm/4000000000", "ggm/7"),
        ("ggm/x", "ggm/1"),
        ("merkle/12", "merkle/12"),
        ("roofline", "roofline/1"),
        ("analyse", "analyse"),
        ("learn", "roofline/1"),
    ] {
        window.dashboard().follow_link(link);
        assert_eq!(window.settle().dashboard().link(), shown);
    }
    Ok(())
}

fn a_restored_backup_lets_anyone_forge() -> Outcome {
    let mut window = open("many-time");
    window.go_on_to("Restore a backup").sees("Used twice: 4 one-time keys");
    window.next().sees("one digest in 2^192").next().sees("the verifier accepts the forgery");
    window.slide("Signatures under one index", 1.0).sees("None of 131,072 randomisers fits");
    window.next().sees("No one-time key has signed twice").click("Ledger").sees("Used twice");
    Ok(())
}

fn a_trees_picture_opens_when_it_is_clicked() -> Outcome {
    let mut window = open("slh-dsa");
    window.go_on_to("FORS signs the digest").unfold().click("Open tree 7").sees("Inside a FORS tree");
    assert_eq!(window.slider("FORS tree").accesskit_node().numeric_value(), Some(7.0));
    window.next().unfold().click("Open layer 21").sees("Inside a layer");
    assert_eq!(window.slider("Layer").accesskit_node().numeric_value(), Some(21.0));
    Ok(())
}

fn each_answer_sets_the_picture_to_what_it_says() -> Outcome {
    let answers = [
        ("one-time", "all 254 other messages", "this toy key: 254"),
        ("many-time", "3, here", "one digest in"),
        ("slh-dsa", "from hello to hallo", "which is PK.root: accepted"),
        ("ggm", "4 seeds give 15", "From 4 seeds: 15 of the 16 leaves"),
        ("inside-a-hash", "7 shares none", "x^7 is a permutation"),
        ("idle-lanes", "from 3% of the best to 99%", "99% of the best shape's rate"),
        ("occupancy", "7 blocks fit", "7 blocks, limited by registers"),
        ("bit-slicing", "119 gates for each", "119.0"),
        ("roofline", "By 929 µs", "The root is there after 170 ms"),
    ];
    for (lesson, words, picture) in answers {
        open(lesson).go_on_to("The answer").unfold().sees(words).sees(picture);
    }
    for (lesson, slider, value) in
        [("merkle", "Leaves", 8.0), ("many-time", "Signatures under one index", 3.0)]
    {
        let mut window = open(lesson);
        window.go_on_to("Try this").slide(slider, 2.0).next();
        assert_eq!(window.slider(slider).accesskit_node().numeric_value(), Some(value));
    }
    Ok(())
}

/// The words take their figures from the data, but not the words between them. If new recordings or figures fail this,
/// those words need another look.
fn the_claims_about_recordings_hold() -> Outcome {
    open("idle-lanes")
        .go_on_to("Load stretching")
        .sees("from 36% of the best to 57%")
        .sees("it falls to 23%")
        .next()
        .sees("from 36% to 87%")
        .next()
        .sees("the rate is 97%")
        .next()
        .sees("It costs less than it looks")
        .sees("97% of the best shape's rate");
    open("occupancy")
        .go_on_to("Occupancy is not speed")
        .sees("anything from 3% to 100% of the best rate")
        .go_on_to("What fewer registers measured")
        .sees("raised the occupancy from 25% to 50%, and changed the rate by −3.6%")
        .next()
        .sees("shared memory limited 0 of the 74")
        .go_on_to("Searching for the best")
        .unfold()
        .sees("Done: 17 timed, at 99.8% of the best");
    open("roofline")
        .go_on_to("They meet at 0.34")
        .next()
        .sees("Signing with SLH-DSA: 6.25 compressions a byte")
        .click("Verifying SLH-DSA")
        .sees("0.38 compressions a byte")
        .click("A SHA-256 tree")
        .sees("0.06 compressions a byte")
        .go_on_to("With RPO that is the kernel")
        .slide("Kernel's speed-up", 1.0)
        .click("RPO")
        .sees("The slowest stage alone takes 681 ms");
    open("many-time").go_on_to("The answer").sees("2^45 tries are 354 days for the laptop");
    Ok(())
}
