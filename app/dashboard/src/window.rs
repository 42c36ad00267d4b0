//! The native window.

use eframe::egui_wgpu::WgpuSetup;
use eframe::wgpu::PowerPreference;
use egui::{Id, Theme, Vec2, ViewportBuilder, ViewportCommand, pos2, vec2};

use crate::{Dashboard, Desktop, LEAST_SIZE, Opening, theme};

const USUAL_SIZE: Vec2 = vec2(1360.0, 860.0);

impl eframe::App for Dashboard {
    /// A hidden window draws nothing, and its work must still be listened to.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        self.poll(context);
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        fit_to_screen(ui.ctx());
        self.show(ui);
    }
}

/// Shrinks the window once, as it opens, if the screen has no room for it beside a title bar and the desktop's panels.
fn fit_to_screen(context: &egui::Context) {
    const DESKTOPS_OWN: Vec2 = vec2(16.0, 80.0);
    let Some(screen) = context.input(|input| input.viewport().monitor_size) else { return };
    let has_fitted =
        context.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(Id::unique("fitted")), true));
    let size = USUAL_SIZE.min(screen - DESKTOPS_OWN).max(LEAST_SIZE);
    if !has_fitted && size != USUAL_SIZE {
        context.send_viewport_cmd(ViewportCommand::InnerSize(size));
        context
            .send_viewport_cmd(ViewportCommand::OuterPosition(pos2((screen.x - size.x).max(0.0) / 2.0, 0.0)));
    }
}

/// Shows the dashboard until it is closed, or says why it cannot. Its theme is the desktop's, unless one is given.
pub fn open(desktop: Desktop, opening: Opening, is_dark: Option<bool>) -> Result<(), String> {
    let viewport = ViewportBuilder::default().with_inner_size(USUAL_SIZE).with_min_inner_size(LEAST_SIZE);
    let mut options =
        eframe::NativeOptions { viewport: viewport.with_app_id("hashgrove"), ..Default::default() };
    if let WgpuSetup::CreateNew(setup) = &mut options.wgpu_options.wgpu_setup {
        // Where there are two GPUs, the window keeps off the one that is likely being measured.
        setup.power_preference = PowerPreference::LowPower;
    }
    let create = |creation: &eframe::CreationContext| {
        let context = &creation.egui_ctx;
        theme::install(context);
        is_dark.into_iter().for_each(|is_dark| context.set_theme(Theme::from_dark_mode(is_dark)));
        Ok(Box::new(Dashboard::new(context, desktop, opening)) as _)
    };
    eframe::run_native("hashgrove", options, Box::new(create)).map_err(|error| match error {
        eframe::Error::WinitEventLoop(cause) => {
            // Before that, winit names the line of its own source.
            let cause = cause.to_string();
            format!(
                "there is no display to open the dashboard on ({})",
                cause.rsplit(": ").next().unwrap_or(&cause).trim_end_matches('.')
            )
        }
        eframe::Error::Wgpu(cause) => {
            format!("nothing can draw the dashboard; install a graphics driver ({cause})")
        }
        _ => format!("the dashboard cannot open: {error}"),
    })
}
