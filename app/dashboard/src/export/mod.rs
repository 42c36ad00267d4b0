//! Saving a figure as SVG or PNG, or its data as CSV.

mod png;
mod svg;

use std::path::{Path, PathBuf};

use egui::epaint::ClippedShape;
use egui::{Button, CentralPanel, Context, Frame, Modal, RawInput, Rect, RichText, Theme, Ui, Vec2, vec2};

use crate::figure::{Export, Figure};
use crate::host::{self, Wanted};
use crate::paths::PathField;
use crate::theme::{self, Ink};
use crate::widgets;
use crate::work::Task;

/// The size of an exported figure, in points.
const PICTURE: Vec2 = vec2(900.0, 560.0);

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Svg,
    Png,
    Csv,
}

const FORMATS: [(Format, &str, &str); 3] =
    [(Format::Svg, "SVG", "svg"), (Format::Png, "PNG", "png"), (Format::Csv, "CSV", "csv")];

/// The dialog that asks how and where.
#[derive(Default)]
pub struct Exporter {
    figure: Option<Figure>,
    path: PathField,
    saving: Task<PathBuf>,
}

impl Export for Exporter {
    fn button(&mut self, ui: &mut Ui, figure: &Figure) {
        ui.spacing_mut().button_padding.x = 4.0;
        let button = Button::new(RichText::new("Export").small().weak()).small().frame_when_inactive(false);
        if ui.add(button).accessible_name(format!("Export {}", figure.title)).clicked() {
            let words = figure.title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            let name = words.collect::<Vec<_>>().join("-").to_lowercase() + ".svg";
            let folder = self.path.path().and_then(|last| Some(last.parent()?.to_owned()));
            self.path.set(&folder.or(host::of(ui.ctx()).current_folder()).unwrap_or_default().join(name));
            (self.figure, self.saving) = (Some(figure.clone()), Task::default());
        }
    }
}

impl Exporter {
    pub fn show(&mut self, context: &Context) {
        self.saving.poll(context);
        let Some(figure) = self.figure.take() else { return };
        let modal = Modal::new(egui::Id::unique("export")).show(context, |ui| {
            Frame::new().inner_margin(10).show(ui, |ui| self.ask(ui, &figure));
        });
        self.figure = (!modal.should_close()).then_some(figure);
    }

    fn ask(&mut self, ui: &mut Ui, figure: &Figure) {
        ui.set_width(520.0);
        ui.heading("Export");
        ui.weak(&figure.title);
        let path = self.path.path().unwrap_or_default();
        let format = format_of(&path);
        ui.horizontal(|ui| {
            for (own, name, extension) in FORMATS {
                if ui.selectable_label(format == Some(own), name).clicked() {
                    self.path.set(&path.with_extension(extension));
                }
            }
            widgets::caption(ui, "CSV holds the figure's data.");
        });
        self.path.show(ui, "File", "", Wanted::NewFile);
        self.saving.show_failures(ui);
        let [verb, done] =
            if host::is_desktop(ui.ctx()) { ["Save", "Saved"] } else { ["Download", "Downloaded"] };
        if self.saving.items.contains(&path) {
            widgets::banner(ui, Ink::Good, &format!("{done} {}", path.display()));
        } else if format.is_none() {
            widgets::banner(ui, Ink::Caution, "End the name in .svg, .png or .csv.");
        } else if host::of(ui.ctx()).exists(&path) {
            widgets::banner(ui, Ink::Caution, "That file exists, and saving replaces it.");
        }
        ui.horizontal(|ui| {
            if let (true, Some(format)) =
                (widgets::primary(ui, verb, format.is_some() && !self.saving.is_running()), format)
            {
                let (figure, theme, host) = (figure.clone(), ui.ctx().theme(), host::of(ui.ctx()));
                self.saving = Task::spawn(ui.ctx(), move |reporter| {
                    host.save(&path, &encode(&figure, format, theme))?;
                    reporter.item(path);
                    Ok(())
                });
            }
            if ui.add(Button::new("Close").min_size(widgets::BUTTON)).clicked() {
                ui.close();
            }
        });
    }
}

fn format_of(path: &Path) -> Option<Format> {
    let extension = path.extension()?;
    FORMATS.into_iter().find(|(_, _, own)| extension.eq_ignore_ascii_case(own)).map(|(format, ..)| format)
}

fn encode(figure: &Figure, format: Format, theme: Theme) -> Vec<u8> {
    let picture = || svg::draw(&figure.title, PICTURE, &lay_out(figure, theme));
    match format {
        Format::Csv => figure.table().to_csv(),
        Format::Svg => picture().into_bytes(),
        Format::Png => png::render(&picture()),
    }
}

/// Apart from the window, so that the picture is whole and of one size however that is scrolled or sized.
fn lay_out(figure: &Figure, theme: Theme) -> Vec<ClippedShape> {
    let context = Context::default();
    theme::install(&context);
    context.set_theme(theme);
    let mut input =
        RawInput { screen_rect: Some(Rect::from_min_size(egui::Pos2::ZERO, PICTURE)), ..Default::default() };
    input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(2.0);
    // A plot learns from one frame how much room its axes need in the next.
    let frames = (0..3).map(|_| {
        let mut output = context.run_ui(input.clone(), |ui| {
            let frame = Frame::new().fill(theme::palette(ui).surface).inner_margin(20);
            CentralPanel::no_frame().frame(frame).show(ui, |ui| figure.draw_whole(ui));
        });
        let shapes = std::mem::take(&mut output.shapes);
        output.drop_without_applying_deltas();
        shapes
    });
    frames.reduce(|_, later| later).unwrap_or_default()
}
