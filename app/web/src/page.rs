//! The dashboard on a canvas, kept in step with the page's address, size and full screen.

use std::process::ExitCode;

use eframe::{CreationContext, Frame, WebOptions, WebRunner};
use egui::{Context, Ui, Vec2, vec2};
use hashgrove_dashboard::{Dashboard, LEAST_SIZE, Opening, install_theme};
use wasm_bindgen::prelude::{Closure, JsCast, JsValue};
use web_sys::{Element, HtmlCanvasElement};

use crate::browser::{Browser, document, window};

struct Page {
    dashboard: Dashboard,
    /// What the address last had after its `#`.
    link: String,
    /// The canvas's size when it was last fitted, in the page's pixels.
    fitted: Vec2,
    was_presenting: bool,
}

pub fn main() -> ExitCode {
    wasm_bindgen_futures::spawn_local(async {
        let create = |creation: &CreationContext| Ok(Box::new(Page::new(&creation.egui_ctx)) as _);
        if let Err(cause) = WebRunner::new().start(canvas(), WebOptions::default(), Box::new(create)).await {
            let cause = cause.as_string().unwrap_or_else(|| format!("{cause:?}"));
            return element("status").set_text_content(Some(&format!("This page needs WebGL: {cause}")));
        }
        element("loading").remove();
        _ = canvas().focus();
    });
    ExitCode::SUCCESS
}

fn element(id: &str) -> Element {
    document().get_element_by_id(id).expect("index.html has it")
}

fn canvas() -> HtmlCanvasElement {
    element("dashboard").unchecked_into()
}

impl Page {
    fn new(context: &Context) -> Self {
        install_theme(context);
        // The browser's own zoom would be undone by fitting. start.js keeps these keys from it.
        context.options_mut(|options| options.zoom_with_keyboard = true);
        let woken = context.clone();
        let wake = Closure::<dyn Fn()>::new(move || woken.request_repaint()).into_js_value();
        window().set_onhashchange(Some(wake.unchecked_ref()));

        let mut dashboard = Dashboard::new(context, Browser, Opening::Overview);
        dashboard.follow_link("learn");
        Self { dashboard, link: String::new(), fitted: Vec2::ZERO, was_presenting: false }
    }

    fn follow_the_address(&mut self) {
        let hash = window().location().hash().unwrap_or_default();
        let link = hash.trim_start_matches('#');
        if link != self.link {
            self.dashboard.follow_link(link);
            self.link = link.into();
        }
    }

    fn update_the_address(&mut self) {
        let link = self.dashboard.link();
        // In place, or Back would have to go through every step. Safari refuses when it is asked too often.
        let replace =
            || window().history()?.replace_state_with_url(&JsValue::NULL, "", Some(&format!("#{link}")));
        if link != self.link && replace().is_ok() {
            self.link = link;
        }
    }

    /// Zooms out as far as a small screen needs, whenever the size changes.
    fn fit(&mut self, context: &Context) {
        let size = vec2(canvas().client_width() as f32, canvas().client_height() as f32);
        if size != self.fitted && size.min_elem() > 0.0 {
            context.set_zoom_factor((size / LEAST_SIZE).min_elem().min(1.0));
            self.fitted = size;
        }
    }

    fn follow_presenting(&mut self) {
        let (is_presenting, document) = (self.dashboard.is_presenting(), document());
        if is_presenting == std::mem::replace(&mut self.was_presenting, is_presenting) {
            return;
        }
        if is_presenting && document.fullscreen_enabled() {
            document.document_element().iter().for_each(|whole| _ = whole.request_fullscreen());
        } else if document.fullscreen_element().is_some() {
            document.exit_fullscreen();
        }
    }
}

impl eframe::App for Page {
    fn ui(&mut self, ui: &mut Ui, _: &mut Frame) {
        self.fit(ui.ctx());
        self.follow_the_address();
        self.dashboard.poll(ui.ctx());
        self.dashboard.show(ui);
        self.update_the_address();
        self.follow_presenting();
    }
}
