//! Building the static site.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;
use include_dir::{Dir, include_dir};
use serde_json::{Deserializer, Value};
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/static");

/// Builds hashgrove's lessons and recordings into a folder that any web server can host.
#[derive(Parser)]
struct Arguments {
    /// A new or empty folder, or one that an earlier build wrote
    #[arg(default_value = "target/site")]
    folder: PathBuf,
}

pub fn main() -> ExitCode {
    let Arguments { folder } = Arguments::parse();
    match build(&folder) {
        Ok(()) => {
            println!("The site is in {}. Copy that folder to any web server.", folder.display());
            ExitCode::SUCCESS
        }
        Err(cause) => {
            eprintln!("hashgrove-web: error: cannot build the site in {}: {cause}", folder.display());
            ExitCode::FAILURE
        }
    }
}

fn build(folder: &Path) -> Result<(), Box<dyn Error>> {
    fs::create_dir_all(folder)?;
    // Somebody's own site has an index.html too.
    if fs::read_dir(folder)?.next().is_some() && !folder.join("hashgrove_bg.wasm").exists() {
        return Err("it holds other files; name a new or empty folder".into());
    }
    Bindgen::new()
        .input_path(compile()?)
        .out_name("hashgrove")
        .remove_name_section(true)
        .web(true)?
        .omit_default_module_path(false)
        .generate(folder)?;
    FILES.extract(folder)?;
    Ok(fs::write(folder.join("OFL.txt"), include_str!("../../../assets/fonts/OFL.txt"))?)
}

/// Compiles this program for the browser, and returns the module's path.
fn compile() -> Result<PathBuf, Box<dyn Error>> {
    // Without rustup the target may be there all the same, and Cargo says so if it is not.
    _ = Command::new("rustup").args(["--quiet", "target", "add", TARGET]).status();
    let built = Command::new(env!("CARGO"))
        .args(["build", "--locked", "--profile", "web", "--target", TARGET])
        .args(["--message-format", "json-render-diagnostics", "--manifest-path", env!("CARGO_MANIFEST_PATH")])
        .stderr(Stdio::inherit())
        .output()?;
    let messages = Deserializer::from_slice(&built.stdout).into_iter::<Value>().map_while(Result::ok);
    let module = messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).last();
    Ok(module.filter(|_| built.status.success()).ok_or("it does not compile for wasm32")?)
}
