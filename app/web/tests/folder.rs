//! The program that makes the site. `site.test.js` uses the site itself.

use std::fs;
use std::process::Command;

#[test]
fn somebody_elses_site_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("index.html");
    fs::write(&page, "mine").unwrap();
    let built = Command::new(env!("CARGO_BIN_EXE_hashgrove-web")).arg(folder.path()).output().unwrap();
    assert!(!built.status.success());
    assert!(String::from_utf8_lossy(&built.stderr).contains("it holds other files"));
    assert_eq!(fs::read_to_string(page).unwrap(), "mine");
}
