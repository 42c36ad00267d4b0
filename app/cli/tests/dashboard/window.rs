//! A dashboard without a display, and a folder of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers, Role, Theme, Vec2, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use hashgrove_dashboard::{Dashboard, Desktop, Opening, install_theme};
use hashgrove_tests::trial::Missing;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hashgrove");
const USUAL_SIZE: Vec2 = vec2(1360.0, 860.0);
/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(600);

pub struct Window {
    pub harness: Harness<'static, Option<Dashboard>>,
    folder: TempDir,
}

impl Window {
    pub fn on(screen: &str) -> Self {
        let mut window = Self::open(BINARY, Opening::Overview);
        window.wait_for("Usable").wait_until(|window| window.is_enabled("Find devices")).click(screen);
        window
    }

    pub fn with_adapter_on(screen: &str) -> Result<Self, Missing> {
        require_adapter().map(|()| Self::on(screen))
    }

    pub fn open(program: &str, opening: Opening) -> Self {
        Self::open_in(tempfile::tempdir().unwrap(), program, opening)
    }

    /// Closes the window, and opens another on the same folder.
    pub fn reopen(self) -> Self {
        Self::open_in(self.folder, BINARY, Opening::Overview)
    }

    fn open_in(folder: TempDir, program: &str, opening: Opening) -> Self {
        let home = folder.path().join("home");
        let desktop =
            Desktop { program: program.into(), data: Some(home.join("dashboard")), home: Some(home) };
        let mut start = Some((desktop, opening));
        let frame = move |ui: &mut egui::Ui, dashboard: &mut Option<Dashboard>| {
            if let Some((desktop, opening)) = start.take() {
                *dashboard = Some(Dashboard::new(ui.ctx(), desktop, opening));
            }
            if let Some(dashboard) = dashboard {
                dashboard.poll(ui.ctx());
                // Without the margin that the harness adds.
                let mut whole = ui.new_child(egui::UiBuilder::new().max_rect(ui.ctx().content_rect()));
                dashboard.show(&mut whole);
            }
        };
        let builder = Harness::builder().with_size(USUAL_SIZE).with_context_setup(install_theme);
        Self { harness: builder.with_render_cursor(false).build_ui_state(frame, None), folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn settle(&mut self) -> &mut Self {
        self.harness.run_steps(3);
        self
    }

    /// Waits until a lesson's picture is complete, when the window must come to rest.
    pub fn unfold(&mut self) -> &mut Self {
        let is_moving = |window: &mut Self| window.settle().harness.ctx.has_requested_repaint();
        assert!((0..400).any(|_| !is_moving(self)), "it never rests: {:#?}", self.texts());
        self
    }

    /// The control with this label; the last, if there are several, since a list that is open comes last.
    #[track_caller]
    pub fn control<'a>(&'a self, label: &'a str) -> Node<'a> {
        let mut all = self.harness.query_all_by_label(label);
        let control = all.rfind(|node| !matches!(node.accesskit_node().role(), Role::Label | Role::TextRun));
        control.unwrap_or_else(|| panic!("there is no {label:?} among {:#?}", self.texts()))
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) -> &mut Self {
        assert!(self.is_enabled(label), "{label:?} is disabled");
        self.control(label).click_accesskit();
        self.settle()
    }

    pub fn is_enabled(&self, label: &str) -> bool {
        !self.control(label).accesskit_node().is_disabled()
    }

    #[track_caller]
    pub fn choose(&mut self, list: &str, option: &str) -> &mut Self {
        self.click(list);
        let is_option = |node: &Node| node.accesskit_node().role() == Role::Button;
        let exact = self.harness.query_all_by_label(option).rfind(is_option);
        let found = exact.or_else(|| self.harness.query_all_by_label_contains(option).rfind(is_option));
        found.unwrap().click_accesskit();
        self.settle().press(Key::Escape)
    }

    #[track_caller]
    pub fn fill(&mut self, label: &str, text: &str) -> &mut Self {
        self.control(label).focus();
        self.settle().harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.control(label).type_text(text);
        self.settle().press(Key::Enter)
    }

    #[track_caller]
    pub fn fill_path(&mut self, label: &str, name: &str) -> &mut Self {
        self.fill(label, self.path(name).to_str().unwrap())
    }

    pub fn press(&mut self, key: Key) -> &mut Self {
        self.harness.key_press(key);
        self.settle()
    }

    /// Waits until no action is running.
    pub fn wait_for_rest(&mut self) -> &mut Self {
        self.wait_until(|window| !window.texts().iter().any(|own| own == "Stop" || own == "Running"))
    }

    /// Clicks a button that ignores clicks while the device is busy, until it has started something that shows `text`.
    #[track_caller]
    pub fn click_until(&mut self, label: &str, text: &str) -> &mut Self {
        let began = Instant::now();
        while !self.has(text) {
            assert!(began.elapsed() < PATIENCE, "it stayed at {:#?}", self.texts());
            if self.is_enabled(label) {
                self.click(label);
            }
            std::thread::sleep(Duration::from_millis(100));
            self.harness.step();
        }
        self
    }

    pub fn drop_file(&mut self, name: &str) -> &mut Self {
        #[derive(Debug)]
        struct Dropped(PathBuf);
        impl egui::DroppedFile for Dropped {
            fn path(&self) -> &Path {
                &self.0
            }

            fn bytes(&self) -> Result<Vec<u8>, String> {
                unreachable!("only its path is needed")
            }
        }
        let dropped = Arc::new(Dropped(self.path(name)));
        self.harness.input_mut().dropped_files.push(dropped);
        self.settle()
    }

    pub fn texts(&self) -> Vec<String> {
        let nodes = self.harness.root().children_recursive().map(|node| node.accesskit_node());
        nodes
            .filter(|node| node.role() != Role::TextRun)
            .filter_map(|node| node.label().or(node.value()))
            .collect()
    }

    pub fn has(&self, text: &str) -> bool {
        self.texts().iter().any(|own| own.contains(text))
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        assert!(self.has(text), "{text:?} is not among {:#?}", self.texts());
        self
    }

    /// A command reports its failure before it has ended, and until then its form takes no input.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        let is_running = |window: &Self| window.texts().iter().any(|own| own == "Stop");
        self.wait_until(|window| match text.starts_with("Failed") {
            true => window.has(text) && !is_running(window),
            false => window.has(text) || window.has("Failed: "),
        })
        .sees(text)
    }

    #[track_caller]
    pub fn wait_until(&mut self, is_over: impl Fn(&Self) -> bool) -> &mut Self {
        let began = Instant::now();
        while !is_over(self) {
            assert!(began.elapsed() < PATIENCE, "it stayed at {:#?}", self.texts());
            std::thread::sleep(Duration::from_millis(100));
            self.harness.step();
        }
        self
    }

    /// If `HASHGROVE_PICTURES` names a folder, draws the window there in both themes and at its extremes of size.
    pub fn picture(&mut self, name: &str) -> &mut Self {
        let looks =
            [("small", Theme::Light, vec2(1024.0, 640.0)), ("4k", Theme::Light, vec2(3840.0, 2160.0))];
        self.pictures(name, looks.into_iter().chain([("usual", Theme::Dark, USUAL_SIZE)]))
    }

    /// The same in these looks.
    pub fn pictures<'a>(
        &mut self,
        name: &str,
        looks: impl IntoIterator<Item = (&'a str, Theme, Vec2)>,
    ) -> &mut Self {
        let Some(folder) = std::env::var_os("HASHGROVE_PICTURES") else { return self };
        for (look, theme, size) in looks {
            self.harness.set_size(size).ctx.set_theme(theme);
            let image = self.settle().harness.render().unwrap();
            let file = std::fs::File::create(Path::new(&folder).join(format!("{name}-{look}.png"))).unwrap();
            let mut encoder = png::Encoder::new(file, image.width(), image.height());
            encoder.set_color(png::ColorType::Rgba);
            encoder.set_compression(png::Compression::Fastest);
            encoder.write_header().unwrap().write_image_data(&image).unwrap();
        }
        self
    }
}

pub fn require_adapter() -> Result<(), Missing> {
    let is_usable = |report: &hashgrove::DeviceReport| report.id == "wgpu:0" && report.problem.is_none();
    let has_one = hashgrove::survey_devices().iter().any(is_usable);
    has_one.then_some(()).ok_or(Missing::Tool("there is no wgpu adapter, not even lavapipe".into()))
}
