//! Compiles this crate a second time, as the shared library that `LIBRARY` embeds.
//!
//! `cargo install` installs only programs, so the layer has to be embedded in clprobe's binary.
//! Stable Cargo cannot make one crate depend on another's shared library, so this script runs
//! `rustc` itself. That second build has `cfg(shared_library)` set.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-check-cfg=cfg(shared_library)");
    let (os, folder) = (variable("CARGO_CFG_TARGET_OS"), PathBuf::from(variable("OUT_DIR")));
    if os != "linux" && os != "windows" {
        return;
    }
    let library = folder.join("layer.bin");
    if cfg!(clippy) {
        // Clippy makes no binary, and often checks a target for which there is no linker.
        return std::fs::write(library, []).expect("cannot write to OUT_DIR");
    }

    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args(["src/lib.rs", "--crate-name=clprobe_layer", "--crate-type=cdylib"]);
    rustc.args(["--edition=2024", "--cfg=shared_library", "--cap-lints=allow"]);
    rustc.arg("--target").arg(variable("TARGET")).arg("--out-dir").arg(&folder);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    rustc.args(["-Copt-level=s", "-Clto", "-Ccodegen-units=1", "-Cstrip=symbols"]);
    // With these two flags, the layer's stack frames have no cleanup code and can still be unwound.
    // So a C++ exception from a driver passes through them to the program, as it does without the
    // layer.
    rustc.args(["-Cpanic=abort", "-Cforce-unwind-tables=yes"]);
    let file_name = if os == "windows" {
        // The C runtime is linked statically, because a loader silently skips a layer that needs a
        // DLL which the machine lacks.
        rustc.arg("-Ctarget-feature=+crt-static");
        "clprobe_layer.dll"
    } else {
        // `nodelete` keeps the library mapped, because a loader may unload its layers while another
        // thread is still inside a call.
        rustc.args(["-Ctarget-feature=-crt-static", "-Clink-arg=-Wl,-z,nodelete"]);
        "libclprobe_layer.so"
    };
    assert!(rustc.status().expect("cannot run rustc").success(), "the layer did not compile");
    std::fs::rename(folder.join(file_name), library).expect("rustc wrote no library");
}
