//! Records the compiler's version, which `ecbv bench` saves with its results.

use std::process::Command;

fn main() {
    let rustc = std::env::var_os("RUSTC").unwrap_or("rustc".into());
    let output = Command::new(rustc).arg("--version").output().map(|output| output.stdout);
    let version = String::from_utf8_lossy(&output.unwrap_or_default()).trim().to_owned();
    println!("cargo::rustc-env=ECBV_RUSTC={}", version.trim_start_matches("rustc "));
    println!("cargo::rerun-if-changed=build.rs");
}
