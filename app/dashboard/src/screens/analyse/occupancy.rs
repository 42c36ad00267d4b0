//! Any scheme's kernels on any card, and a calculator that starts from one of them.

use egui::{Button, Label, RichText, Slider, Ui};
use hashgrove_model::registers::{SHIPPED, USUAL_ARCHITECTURE};
use hashgrove_model::{CARDS, Card, Described, Model};
use hashgrove_tuner::Kernel;
use hashgrove_tuner::occupancy::Multiprocessor;

use crate::catalogue::Subject;
use crate::export::Exporter;
use crate::occupancy::{self, MAX_REGISTERS, MAX_SHARED_BYTES, MAX_THREADS};
use crate::widgets::percent;
use crate::{layout, widgets};

const COLUMNS: [(&str, f32); 8] = [
    ("Kernel", 2.3),
    ("Hashing", 0.8),
    ("Threads", 0.8),
    ("Lanes", 0.7),
    ("Shared", 0.95),
    ("Registers", 0.9),
    ("Spills", 0.7),
    ("Occupancy", 2.0),
];

#[derive(Default)]
pub struct Calculator {
    subject: Subject,
    /// The card's index in [`CARDS`].
    card: usize,
    /// The index of the kernel that the calculator starts from.
    kernel: usize,
    /// The threads, registers and shared memory that the user has set.
    changed: Option<[u32; 3]>,
}

impl Calculator {
    pub fn controls(&mut self, ui: &mut Ui) {
        let before = (self.subject, self.card);
        self.subject.choose(ui);
        let name = |card: &Card| {
            if card.multiprocessor.is_some() {
                format!("{} · {}", card.name, card.architecture)
            } else {
                card.name.into()
            }
        };
        widgets::choice(ui, "Card", &mut self.card, &Vec::from_iter(CARDS.iter().map(name).enumerate()));
        if self.subject != before.0 {
            (self.kernel, self.changed) = (0, None);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, room: f32, exporter: &mut Exporter) {
        let (Subject { scheme, operation }, card) = (self.subject, &CARDS[self.card]);
        let kernels = Model::on_card(scheme, operation, card).default_kernels();
        let source = format!(
            "{} {} on {}, in a large batch with the default settings",
            scheme.label(),
            operation.name(),
            card.name
        );
        self.kernel = self.kernel.min(kernels.len().saturating_sub(1));
        layout::card(ui, |ui| {
            widgets::title(ui, &source);
            self.table(ui, &kernels);
            widgets::caption(ui, &provenance(card, &kernels));
        });
        let Some(Described { kernel, .. }) = kernels.get(self.kernel) else { return };
        let Some(multiprocessor) = card.multiprocessor else {
            return layout::card(ui, |ui| what_wgpu_tells(ui, card, kernel));
        };

        let kernel = layout::card(ui, |ui| self.sliders(ui, multiprocessor, kernel));
        let curves = occupancy::curves(multiprocessor, &kernel, &source);
        let places = layout::across(ui, layout::rest_of(ui, room).clamp(190.0, 320.0), &[1.0; 3]);
        curves.iter().flatten().zip(places).for_each(|(figure, mut ui)| figure.show(&mut ui, exporter));
    }

    fn table(&mut self, ui: &mut Ui, kernels: &[Described]) {
        let shares = COLUMNS.map(|column| column.1);
        ui.spacing_mut().item_spacing.y = 2.0;
        for ((name, _), mut ui) in COLUMNS.into_iter().zip(layout::across(ui, 16.0, &shares)) {
            widgets::caption(&mut ui, name);
        }
        for (index, Described { kernel, share, is_estimate, .. }) in kernels.iter().enumerate() {
            let mut cells = layout::across(ui, 24.0, &shares);
            let button = cells[0].add(Button::selectable(index == self.kernel, &kernel.name).truncate());
            if button.clicked() {
                (self.kernel, self.changed) = (index, None);
            }
            let (about, unknown) = (if *is_estimate { "about " } else { "" }, || "not known".to_owned());
            let texts = [
                percent(*share),
                kernel.threads.to_string(),
                percent(kernel.planned_lane_use),
                occupancy::shared_memory(kernel),
                kernel.registers.map_or("–".into(), |count| format!("{about}{count}")),
                kernel.spill_bytes.map_or("–".into(), |bytes| format!("{bytes} B")),
                kernel.occupancy.map_or_else(unknown, |own| {
                    format!("{}, limited by {}", percent(own.share), own.limited_by)
                }),
            ];
            for (text, ui) in texts.into_iter().zip(&mut cells[1..]) {
                ui.horizontal_centered(|ui| ui.add(Label::new(text).truncate()));
            }
        }
    }

    /// Returns `kernel` as the sliders have changed it.
    fn sliders(&mut self, ui: &mut Ui, multiprocessor: Multiprocessor, kernel: &Kernel) -> Kernel {
        let planned = [kernel.threads, kernel.registers.unwrap_or(MAX_REGISTERS), kernel.shared_bytes];
        let mut values = self.changed.unwrap_or(planned);
        ui.horizontal(|ui| {
            widgets::title(ui, &format!("Calculator, from {}", kernel.name));
            if ui
                .add_enabled(self.changed.is_some(), Button::new(RichText::new("Reset").small()).small())
                .clicked()
            {
                values = planned;
            }
        });
        let sliders = [
            ("Threads in a block", 1..=MAX_THREADS),
            ("Registers in a thread", 16..=MAX_REGISTERS),
            ("Shared bytes in a block", 0..=MAX_SHARED_BYTES),
        ];
        for (((name, range), value), mut ui) in
            sliders.into_iter().zip(&mut values).zip(layout::across(ui, 42.0, &[1.0; 3]))
        {
            ui.spacing_mut().slider_width = ui.available_width() - 70.0;
            widgets::named(&mut ui, name, |ui| ui.add(Slider::new(value, range)));
        }
        self.changed = (values != planned).then_some(values);

        let [threads, registers, shared_bytes] = values;
        let fit = multiprocessor.occupancy(threads, registers, shared_bytes);
        let spill_bytes = kernel.spill_bytes.filter(|_| self.changed.is_none());
        let changed = Kernel {
            threads,
            registers: Some(registers),
            shared_bytes,
            spill_bytes,
            occupancy: Some(fit),
            ..kernel.clone()
        };
        ui.label(format!(
            "Occupancy {}. {}",
            percent(fit.share),
            occupancy::explain(Some(multiprocessor), &changed)
        ));
        changed
    }
}

/// Where the figures of these `kernels` come from.
fn provenance(card: &Card, kernels: &[Described]) -> String {
    const PLANNED: &str = "Threads, lanes and shared memory follow from the plan.";
    match card.multiprocessor {
        None => PLANNED.into(),
        Some(_) if kernels.iter().any(|own| own.is_estimate) => format!(
            "{PLANNED} Registers are as {} counted them for {USUAL_ARCHITECTURE}; on {} they may differ by a few.",
            SHIPPED.compiler, card.architecture
        ),
        Some(_) => format!(
            "{PLANNED} Registers and spills are as {} counted them for {}.",
            SHIPPED.compiler, card.architecture
        ),
    }
}

fn what_wgpu_tells(ui: &mut Ui, card: &Card, kernel: &Kernel) {
    let limits = card.limits();
    widgets::title(ui, &format!("What can be known of {} on wgpu", kernel.name));
    ui.label(format!(
        "A workgroup has {} of the {} threads, and {} of the {} KiB of workgroup memory, that every WebGPU device allows.",
        kernel.threads,
        limits.threads,
        occupancy::shared_memory(kernel),
        limits.shared_bytes >> 10
    ));
    ui.label(format!("With subgroups of 32 lanes, {} of those have work.", percent(kernel.planned_lane_use)));
    ui.label(
        "Registers, spills and occupancy cannot be known: the driver compiles the kernel, and wgpu tells neither what it made \
         nor what a multiprocessor holds. Timing points on the Tune screen shows their effect.",
    );
}
