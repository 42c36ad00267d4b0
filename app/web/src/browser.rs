//! A browser as a [`Host`]: it runs nothing, keeps nothing, and saves by downloading.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hashgrove_dashboard::{CommandLine, Host, Wanted, Watcher};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, Document, HtmlAnchorElement, Url, Window};

const NEEDS_THE_DESKTOP: &str = "this needs the desktop app";

pub struct Browser;

impl Host for Browser {
    fn is_desktop(&self) -> bool {
        false
    }

    fn run(&self, _: &CommandLine, _: &dyn Watcher) -> Result<(), String> {
        Err(NEEDS_THE_DESKTOP.into())
    }

    fn open(&self, _: &Path) -> io::Result<Box<dyn Read + Send>> {
        Err(io::Error::other(NEEDS_THE_DESKTOP))
    }

    fn save(&self, path: &Path, contents: &[u8]) -> Result<(), String> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        download(&name, contents).map_err(|cause| format!("the browser refused the download: {cause:?}"))
    }

    fn recall(&self, _: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(None)
    }

    fn keep(&self, _: &str, _: &[u8]) -> Result<(), String> {
        Err(NEEDS_THE_DESKTOP.into())
    }

    fn choose(&self, _: Wanted) -> Option<PathBuf> {
        None
    }

    fn exists(&self, _: &Path) -> bool {
        false
    }

    fn current_folder(&self) -> Option<PathBuf> {
        None
    }
}

pub fn window() -> Window {
    web_sys::window().expect("the page runs in a window")
}

pub fn document() -> Document {
    window().document().expect("a window has a document")
}

fn download(name: &str, contents: &[u8]) -> Result<(), JsValue> {
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(contents)))?;
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    // The address lasts as long as the page, since a browser may ask its user before it reads from it.
    link.set_href(&Url::create_object_url_with_blob(&blob)?);
    link.set_download(name);
    link.click();
    Ok(())
}
