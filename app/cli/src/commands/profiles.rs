//! `hashgrove profiles`.

use clap::Subcommand;
use hashgrove_core::catalogue::Entry;
use hashgrove_core::text::rate;
use hashgrove_io::input_error;
use hashgrove_runtime::{Folders, Profile, Tuned};
use serde_json::json;

use crate::args::ANY_SCHEME;
use crate::console::{Console, Stop, counted, one_line};

#[derive(Subcommand)]
pub enum Command {
    /// Show what `tune` has saved
    #[command(after_help = "Examples:\n  hashgrove profiles list")]
    List,
    /// Take back the last profile that was saved, and bring back any that it replaced
    #[command(after_help = "Examples:\n  hashgrove profiles undo\n  hashgrove profiles undo ssz")]
    Undo {
        /// The last of this scheme's
        #[arg(value_parser = ANY_SCHEME, hide_possible_values = true)]
        scheme: Option<Entry>,
    },
    /// Delete profiles, so that the defaults are used again
    #[command(
        after_help = "Examples:\n  hashgrove profiles clear\n  hashgrove profiles clear slh-dsa-sha2-128f"
    )]
    Clear {
        /// Only this scheme's
        #[arg(value_parser = ANY_SCHEME, hide_possible_values = true)]
        scheme: Option<Entry>,
    },
}

pub fn run(command: &Command, console: &mut Console) -> Result<(), Stop> {
    match command {
        Command::List => list(console),
        Command::Undo { scheme } => undo(*scheme, console),
        Command::Clear { scheme } => clear(*scheme, console),
    }
}

fn list(console: &mut Console) -> Result<(), Stop> {
    let folder = Folders::new(None).require_profiles()?;
    let profiles = Profile::read_all(&folder, "")?;
    if profiles.is_empty() {
        console
            .say(format_args!("there are no profiles in {}; `hashgrove tune` makes them", folder.display()));
        return Ok(());
    }
    console.print(|printer| {
        printer.text(format_args!(
            "Rates are as tune timed them, with check: none.\n\n{:28}{:8}{:>10}{:>12}{:>8}  device",
            "scheme", "op", "size", "per second", "gain"
        ))?;
        profiles.iter().try_for_each(|(path, profile)| {
            let file = path.to_string_lossy();
            let Ok(profile) = profile else {
                let problem = profile.as_ref().err();
                let text = one_line(format_args!("{file}: {}", problem.map_or("", String::as_str)));
                return printer.result(text, json!({"file": file, "problem": problem}));
            };
            let Tuned { scheme, op, size, per_second, default_per_second, backend, device, .. } =
                &profile.tuned;
            let gain = default_per_second
                .map_or(String::new(), |default| format!("{:+.1}%", 100.0 * (per_second / default - 1.0)));
            let text =
                format!("{scheme:28}{op:8}{size:10}{:>12}{gain:>8}  {device} ({backend})", rate(*per_second));
            let mut json = json!(profile);
            (json["file"], json["check"]) = (file.into(), "none".into());
            printer.result(one_line(text), json)
        })
    })
}

fn undo(scheme: Option<Entry>, console: &mut Console) -> Result<(), Stop> {
    let folder = Folders::new(None).require_profiles()?;
    let prefix = scheme.map_or(String::new(), |scheme| format!("{}.", scheme.name()));
    let Some((path, _)) =
        Profile::read_all(&folder, &prefix)?.into_iter().find(|(_, profile)| profile.is_ok())
    else {
        return Err(input_error(format!("there is no profile to take back in {}", folder.display())).into());
    };
    let (restored, file) = (Profile::undo(&path)?, path.to_string_lossy());
    let text = if restored { format!("{file} is as it was before") } else { format!("deleted {file}") };
    console.print(|printer| {
        printer.result(one_line(text), json!({"ok": true, "file": file, "restored": restored}))
    })
}

fn clear(scheme: Option<Entry>, console: &mut Console) -> Result<(), Stop> {
    let folder = Folders::new(None).require_profiles()?;
    let mut removed = 0;
    // By name, so that corrupt ones go too and anything else in the folder stays.
    for scheme in Entry::all().filter(|own| scheme.is_none_or(|scheme| scheme == *own)) {
        for (path, _) in Profile::read_all(&folder, &format!("{}.", scheme.name()))? {
            Profile::delete(&path)?;
            removed += 1;
        }
    }
    console.print(|printer| {
        printer.result(
            format_args!("deleted {}", counted(removed, "profile")),
            json!({"ok": true, "deleted": removed}),
        )
    })
}
