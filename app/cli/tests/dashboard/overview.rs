//! The Overview screen, and the window around every screen.

use egui::{Key, Modifiers};
use hashgrove_dashboard::Opening;
use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;

use crate::Outcome;
use crate::window::Window;

pub fn tests() -> Vec<Trial> {
    trials![
        one_click_measures_a_scheme_on_each_backend,
        the_list_of_schemes_is_searched_and_pages_are_turned,
        a_program_that_cannot_start_is_named,
        the_keyboard_reaches_every_screen_and_an_idle_one_draws_nothing,
    ]
}

fn one_click_measures_a_scheme_on_each_backend() -> Outcome {
    let mut window = Window::with_adapter_on("Overview")?;
    window.sees("cuda").sees("wgpu:0").sees("hashgrove bench --backend cpu").picture("overview-first");
    let texts = window.texts();
    for row in texts.iter().filter_map(|text| text.strip_prefix("Measure ")).filter(|&row| row != "all") {
        assert!(texts.iter().any(|text| text.starts_with(row) && text.contains(", recorded: ")), "{row}");
    }
    let own = |backend| format!("slh-dsa-shake-128f keygen on {backend}, yours: ");
    window
        .choose("Operation", "keygen")
        .click("Measure slh-dsa-shake-128f keygen")
        .sees("Running")
        .sees("0 of 2 measured");
    assert!(!window.is_enabled("Measure slh-dsa-sha2-128f keygen"));
    window.wait_for(&own("cpu")).wait_for(&own("wgpu"));

    window
        .wait_for("Measure all")
        .click("Measure all")
        .wait_for("1 of 44 measured")
        .picture("overview-running");
    window.click("Stop").wait_for("Stopped before the end").sees(&own("cpu"));
    assert!(!window.choose("Operation", "verify").has(&own("cpu")));

    let mut window = window.reopen();
    window.settle().sees(&own("cpu")).sees(&own("wgpu"));
    let (path, later) = (
        window.path("home/dashboard/measurements.json"),
        r#"{"format":"hashgrove measurements","version":2}"#,
    );
    std::fs::write(&path, later).unwrap();
    let mut window = window.reopen();
    window
        .settle()
        .sees("is of version 2")
        .wait_for("wgpu:0")
        .wait_for_rest()
        .click("Measure slh-dsa-shake-128f keygen");
    window.wait_for(&own("cpu")).sees("Your figures are not kept");
    assert_eq!(std::fs::read_to_string(path).unwrap(), later);
    Ok(())
}

fn the_list_of_schemes_is_searched_and_pages_are_turned() -> Outcome {
    let mut window = Window::open("no-such-hashgrove", Opening::Overview);
    let is_in_view =
        |window: &Window, label: &str| (0.0..860.0).contains(&window.control(label).rect().center().y);
    let last = "Measure ggm-chacha20 expand";
    assert!(!is_in_view(window.wait_for("Failed: cannot start"), last));
    assert!(is_in_view(window.press(Key::End).unfold(), last));
    assert!(!is_in_view(window.press(Key::PageUp).unfold(), last));
    assert!(is_in_view(window.press(Key::PageDown).unfold(), last));

    window.click("Analyse").click("Occupancy").control("Scheme").focus();
    window.settle().press(Key::Enter).press(Key::End);
    let final_scheme = hashgrove_core::catalogue::Entry::all().last().unwrap().name();
    assert!(is_in_view(window.unfold(), &final_scheme));
    window.control("Search").type_text("XMSS 16 512");
    window
        .settle()
        .picture("scheme-search")
        .press(Key::ArrowDown)
        .press(Key::Enter)
        .sees("xmss-shake-16-512 sign on H100");
    assert!(!window.has("xmss-sha2-16-512") && window.control("Scheme").is_focused());
    Ok(())
}

fn a_program_that_cannot_start_is_named() -> Outcome {
    let mut window = Window::open("no-such-hashgrove", Opening::Overview);
    window.wait_for("Failed: cannot start no-such-hashgrove").sees(", recorded: ").picture("overview-failed");
    assert!(!window.is_enabled("Measure all"));
    window.click("Tune").wait_for("This needs a GPU").picture("tune-no-gpu");
    window.click("Play a recording").wait_for("NVIDIA H200").sees("Recording");
    Ok(())
}

fn the_keyboard_reaches_every_screen_and_an_idle_one_draws_nothing() -> Outcome {
    let mut window = Window::on("Overview");
    for (key, text) in [
        (Key::Num2, "By hand"),
        (Key::Num3, "from a recording"),
        (Key::Num4, "It still needs a name for the key file"),
        (Key::Num5, "Finished"),
        (Key::Num1, "Devices"),
        (Key::T, "Dark theme"),
    ] {
        window.harness.key_press_modifiers(Modifiers::COMMAND, key);
        let is_idle = |window: &Window| {
            window
                .harness
                .output()
                .viewport_output
                .values()
                .all(|own| own.repaint_delay == std::time::Duration::MAX)
        };
        window.settle().wait_for(text).wait_until(is_idle);
    }
    window.press(Key::Tab).press(Key::Tab).press(Key::Enter).sees("By hand");
    Ok(())
}
