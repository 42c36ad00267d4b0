//! Two points side by side: what differs, and what that costs.

use egui::{Label, Rect, RichText, Role, Sense, Sides, Ui, WidgetInfo, pos2, vec2};
use hashgrove_core::text::rate;
use hashgrove_model::{Cause, Reason, Why};
use hashgrove_tuner::{Objective, Point, Space};

use super::Moment;
use super::cell::Chosen;
use crate::export::Exporter;
use crate::figure::{Bar, Bars, Chart, Export, Figure};
use crate::layout::{self, PageKeys};
use crate::theme::{self, Ink};
use crate::{catalogue, widgets};

/// The most knobs that are listed before the causes. More come after them.
const FEW_KNOBS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Pick {
    Winner,
    Naive,
    Default,
    InUse,
    Peak,
    Cell,
    Kept,
}

#[derive(Default)]
pub struct WhyView {
    /// The two points, once the user has chosen them.
    picks: Option<[Pick; 2]>,
    /// The cell that the user has kept to compare others with, and its name.
    kept: Option<(Point, String)>,
    /// The name of the cell that was picked when the two were chosen.
    cell: Option<String>,
}

/// The points that can be picked.
struct Choices<'v, 'a> {
    moment: &'v Moment<'a>,
    chosen: Option<&'v Chosen<'a>>,
    kept: Option<&'v (Point, String)>,
}

impl<'v> Choices<'v, '_> {
    fn name(&self, pick: Pick) -> String {
        match pick {
            Pick::Winner if self.moment.winner().is_some() => "the winner".into(),
            Pick::Winner => "the best so far".into(),
            Pick::Naive => "the naive point".into(),
            Pick::Default => "the default".into(),
            Pick::InUse => "what is in use".into(),
            Pick::Peak => "the map's peak".into(),
            Pick::Cell => "the chosen cell".into(),
            Pick::Kept => "the kept cell".into(),
        }
    }

    /// The timing of `pick` in `stage`.
    fn point(&self, pick: Pick, stage: usize) -> Option<&'v Point> {
        let (moment, space) = (self.moment, self.moment.space());
        let cell = |point: Option<&'v Point>| match point.filter(|point| point.measure().is_some())? {
            point if point.candidate.stage == stage => Some(point),
            point => moment.timing(stage, &point.candidate.knobs),
        };
        match pick {
            Pick::Winner => moment.timing_like(stage, &moment.best_knobs()?),
            Pick::Naive => moment.timing_like(stage, space.naive()?),
            Pick::Default => moment.timing_like(stage, &space.default),
            Pick::InUse => moment.timing_like(stage, &space.present),
            Pick::Peak => cell(moment.peak(self.chosen?.stage)),
            Pick::Cell => cell(self.chosen?.point),
            Pick::Kept => cell(self.kept.map(|kept| &kept.0)),
        }
    }

    /// The two timings, in the map's stage if a cell is among them and both were timed there.
    fn pair(&self, picks: [Pick; 2]) -> Option<[&'v Point; 2]> {
        let has_cell = picks.iter().any(|pick| matches!(pick, Pick::Peak | Pick::Cell | Pick::Kept));
        let stages =
            self.chosen.filter(|_| has_cell).map(|chosen| chosen.stage).into_iter().chain([Space::WHOLE]);
        stages
            .into_iter()
            .find_map(|stage| Some([self.point(picks[0], stage)?, self.point(picks[1], stage)?]))
    }

    /// The winner beside the naive point or, once the user has picked a cell, that beside the best other.
    fn usual(&self) -> [Pick; 2] {
        let (first, others) = match self.chosen.is_some_and(|chosen| chosen.is_picked) {
            true => (Pick::Cell, &[Pick::Kept, Pick::Winner, Pick::InUse, Pick::Peak, Pick::Naive][..]),
            false => (Pick::Winner, &[Pick::Naive, Pick::Default, Pick::InUse][..]),
        };
        let differs =
            |&other: &Pick| self.pair([first, other]).is_some_and(|[a, b]| a.candidate != b.candidate);
        [
            first,
            others.iter().copied().find(differs).unwrap_or(if first == Pick::Cell {
                Pick::Winner
            } else {
                Pick::Naive
            }),
        ]
    }
}

impl WhyView {
    pub fn show(&mut self, ui: &mut Ui, moment: &Moment, chosen: Option<&Chosen>, exporter: &mut Exporter) {
        let cell = chosen.filter(|chosen| chosen.is_picked).map(|chosen| chosen.name.clone());
        if std::mem::replace(&mut self.cell, cell.clone()) != cell {
            self.picks.take_if(|picks| !picks.contains(&Pick::Cell));
        }
        let choices = Choices { moment, chosen, kept: self.kept.as_ref() };
        let picks = self.picks.unwrap_or_else(|| choices.usual());
        let comparison = choices
            .pair(picks)
            .map(|points| Comparison::new(points, picks.map(|pick| choices.name(pick)), moment));

        let (mut wanted, mut should_keep) = (picks, false);
        let timed = chosen
            .and_then(|chosen| Some((chosen.point.filter(|point| point.measure().is_some())?, &chosen.name)));
        layout::card(ui, |ui| {
            Sides::new().height(16.0).shrink_left().show(
                ui,
                |ui| widgets::title(ui, "Why"),
                |ui| {
                    if let Some(figure) = comparison.as_ref().and_then(|own| own.figure(moment)) {
                        exporter.button(ui, &figure);
                    }
                    let keep = egui::Button::new(RichText::new("Keep this cell").small()).small();
                    let keep = ui
                        .add_enabled(timed.is_some(), keep)
                        .on_hover_text("Other cells are then compared with it.");
                    should_keep = keep.clicked();
                },
            );
            choose(ui, &choices, &mut wanted);
            layout::scrolled(ui, f32::INFINITY, PageKeys::WithFocus, |ui| match &comparison {
                Some(comparison) => comparison.show(ui, moment),
                None => _ = ui.weak(missing(&choices, picks)),
            });
        });
        if wanted != picks {
            self.picks = Some(wanted);
        }
        if let Some((point, name)) = timed.filter(|_| should_keep) {
            (self.kept, self.picks) = (Some((point.clone(), name.clone())), None);
        }
    }
}

fn choose(ui: &mut Ui, choices: &Choices, picks: &mut [Pick; 2]) {
    let all = [Pick::Winner, Pick::Naive, Pick::Default, Pick::InUse, Pick::Peak, Pick::Cell];
    let mut options = Vec::from(all.map(|pick| (pick, choices.name(pick))));
    options.extend(choices.kept.map(|kept| (Pick::Kept, format!("kept: {}", kept.1))));
    for ((name, pick), mut ui) in
        ["First point", "Second point"].into_iter().zip(picks).zip(layout::across(ui, 24.0, &[1.0, 1.0]))
    {
        let width = ui.available_width();
        widgets::drop_down(&mut ui, name, width, pick, &options);
    }
}

/// Why these `picks` cannot be compared.
fn missing(choices: &Choices, picks: [Pick; 2]) -> String {
    if choices.moment.points.is_empty() {
        return "Once two points are timed, this ranks the causes of the difference between them: idle lanes, partial warps, \
                occupancy, barriers, the last wave, spills, launches and copies."
            .into();
    }
    match picks.into_iter().find(|&pick| choices.pair([pick, pick]).is_none()) {
        Some(pick) => format!("{} has not been timed.", capitalised(&choices.name(pick))),
        None => "One of these was timed only in the whole job, and the other only in a stage alone.".into(),
    }
}

/// Two timed points of one stage, the slower first.
struct Comparison<'a> {
    points: [&'a Point; 2],
    names: [String; 2],
    why: Option<Why>,
}

impl<'a> Comparison<'a> {
    fn new(mut points: [&'a Point; 2], mut names: [String; 2], moment: &Moment) -> Self {
        if points[0].measure().map(|own| own.per_second) > points[1].measure().map(|own| own.per_second) {
            points.reverse();
            names.reverse();
        }
        Self { why: moment.model.as_ref().and_then(|model| model.why(points[0], points[1])), points, names }
    }

    fn headline(&self, moment: &Moment) -> String {
        let ([slow, fast], [slower, faster]) =
            (self.points.map(|own| own.measure().expect("it was timed")), &self.names);
        let longer = match fast.per_second / slow.per_second {
            ratio @ 2.0.. => format!("{ratio:.1} times as long as"),
            ratio => format!("{:.1}% longer than", 100.0 * (ratio - 1.0)),
        };
        let doubt = match slow.samples.min(fast.samples) {
            ..=1 => " One of them rests on one sample.".into(),
            _ if fast.beats(&slow, Objective::Speed) => String::new(),
            _ => format!(" That is within the noise, {:.1}%.", 100.0 * fast.noise_beside(&slow)),
        };
        let stage = self.points[0].candidate.stage;
        let alone =
            if stage == Space::WHOLE { String::new() } else { format!(", {}", moment.stage_name(stage)) };
        let rates = format!(
            "{} against {} {} a second",
            rate(slow.per_second),
            rate(fast.per_second),
            moment.items()
        );
        format!("{} takes {longer} {faster}: {rates}{alone}.{doubt}", capitalised(slower))
    }

    fn show(&self, ui: &mut Ui, moment: &Moment) {
        let [slower, faster] = self.points.map(|point| &point.candidate.knobs);
        let differing = Vec::from_iter(slower.iter().filter_map(|(name, own)| {
            faster
                .get(name)
                .filter(|&other| other != own)
                .map(|other| (name, format!("{name} {own} against {other}")))
        }));
        if differing.is_empty() {
            ui.weak(format!("{} and {} are one point.", capitalised(&self.names[0]), self.names[1]));
            return;
        }
        let show_knobs = |ui: &mut Ui| {
            super::standing::knob_list(
                ui,
                "What differs",
                differing.iter().map(|(name, text)| (text.clone(), catalogue::meaning_of(name), Ink::Plain)),
            )
        };
        ui.label(self.headline(moment));
        if differing.len() <= FEW_KNOBS {
            show_knobs(ui);
        }
        match &self.why {
            Some(why) => show_reasons(ui, why),
            None => {
                _ = ui.weak("The model cannot explain this run: its kernels are not those of this release.")
            }
        }
        if differing.len() > FEW_KNOBS {
            show_knobs(ui);
        }
    }

    fn figure(&self, moment: &Moment) -> Option<Figure> {
        let bar = |reason: &Reason| Bar {
            name: reason.cause.name().into(),
            value: Some(100.0 * (reason.factor - 1.0)),
            remark: reason.size(),
            ink: ink_of(reason),
        };
        let bars = Bars {
            unit: "change in the time, %".into(),
            bars: self.why.as_ref()?.reasons.iter().map(bar).collect(),
        };
        let title = format!("Why {} is slower than {}", self.names[0], self.names[1]);
        let mut figure = moment.figure(title, Chart::Bars(bars));
        figure.source = format!("{}\n{}", figure.source, self.headline(moment));
        Some(figure)
    }
}

fn show_reasons(ui: &mut Ui, why: &Why) {
    let largest = why.reasons.first().map_or(1.0, |reason| reason.factor.ln().abs()).max(0.05);
    for reason in &why.reasons {
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            show_bar(ui, reason, (reason.factor.ln().abs() / largest) as f32);
            ui.add(Label::new(RichText::new(&reason.detail).small().weak()).wrap());
        });
    }
    let list = |causes: &[Cause]| Vec::from_iter(causes.iter().map(|cause| cause.name())).join(", ");
    let mut text = String::from("The sizes are the model's, and multiply to the whole.");
    if !why.absent.is_empty() {
        text += &format!(" No part: {}.", list(&why.absent));
    }
    if !why.unknown.is_empty() {
        text += &format!(" Not known on wgpu: {}.", list(&why.unknown));
    }
    widgets::caption(ui, &text);
}

/// The reason's name, a bar of this `length` from 0 to 1, and its size.
fn show_bar(ui: &mut Ui, reason: &Reason, length: f32) {
    const NAME_WIDTH: f32 = 96.0;
    const SIZE_WIDTH: f32 = 52.0;
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 16.0), Sense::hover());
    let (name, size, colour) = (reason.cause.name(), reason.size(), ink_of(reason).colour(ui));
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{name}: {size}")));
    let (painter, text) = (ui.painter(), Ink::Plain.colour(ui));
    painter.text(rect.left_center(), egui::Align2::LEFT_CENTER, name, theme::strong(12.0), text);
    painter.text(
        rect.right_center() - vec2(6.0, 0.0),
        egui::Align2::RIGHT_CENTER,
        size,
        theme::strong(12.0),
        colour,
    );
    let width = (length * (rect.width() - NAME_WIDTH - SIZE_WIDTH)).max(1.5);
    painter.rect_filled(
        Rect::from_min_size(pos2(rect.left() + NAME_WIDTH, rect.top() + 3.0), vec2(width, 10.0)),
        2,
        colour,
    );
}

fn ink_of(reason: &Reason) -> Ink {
    match reason.cause {
        Cause::Unexplained => Ink::Weak,
        _ if reason.factor < 1.0 => Ink::Series(1),
        _ => Ink::Series(2),
    }
}

fn capitalised(text: &str) -> String {
    let (first, rest) = text.split_at(1);
    first.to_uppercase() + rest
}
