//! The dashboard as a web page. Built for wasm32 this is the page; built for any other target, it makes the site.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(target_arch = "wasm32")]
mod page;
#[cfg(not(target_arch = "wasm32"))]
mod site;

fn main() -> std::process::ExitCode {
    std::cfg_select! {
        target_arch = "wasm32" => page::main(),
        _ => site::main(),
    }
}
