//! Implements `--save-kernels`, which saves the kernels that an observed program failed to build.
//!
//! An OpenCL program passes its kernels to the driver as source text, with compiler options. Saving
//! both lets the user repeat the build with `clprobe test --kernel`, without the program.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clprobe_doctor::watch::{KernelSource, ObservedProcess};
use clprobe_findings::culprits;
use clprobe_findings::shell::Shell;
use clprobe_model::report::{Host, Os};

use super::console;

/// Creates the folder, and checks that it is writable. Call this before the program runs, so that a
/// bad folder does not waste a long run.
pub fn prepare(folder: &Path) -> Result<()> {
    let is_writable = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    is_writable.map(drop).with_context(|| format!("cannot save kernels in {}", folder.display()))
}

/// Saves each distinct source whose build failed, and prints the command that builds it again.
pub fn save(folder: &Path, program: &ObservedProcess) -> Result<()> {
    // A build that was under way at the end matters only if the program may have died in it.
    let has_ended_in_call = culprits::suspected_fatal_call(&program.record).is_some();
    let mut saved: Vec<&KernelSource> = Vec::new();
    for source in program.sources.iter().filter(|source| source.has_failed || has_ended_in_call) {
        if !saved.contains(&source) {
            let file = write(folder, source)
                .with_context(|| format!("cannot save a kernel in {}", folder.display()))?;
            console::say(&format!(
                "saved a kernel; build it with: {}",
                test_command(&file, source)
            ));
            saved.push(source);
        }
    }
    if saved.is_empty() {
        console::say(match program.record.calls {
            Some(_) => "no kernel was saved, since no build from source was seen to fail",
            None => "no kernel was saved, since the program's calls were not seen",
        });
    }
    Ok(())
}

/// Writes `kernel-N.cl` and `kernel-N.options` with the first free number, so that nothing is
/// overwritten. Returns the path of the `.cl` file.
fn write(folder: &Path, source: &KernelSource) -> std::io::Result<PathBuf> {
    let mut number = 0;
    loop {
        number += 1;
        let file = folder.join(format!("kernel-{number}.cl"));
        if file.with_extension("options").symlink_metadata().is_ok() {
            continue;
        }
        match File::create_new(&file) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
            created => created?.write_all(&source.text)?,
        }
        File::create_new(file.with_extension("options"))?.write_all(source.options.as_bytes())?;
        return Ok(file);
    }
}

/// The shell command that builds the saved kernel. The compiler options may hold a secret, so the
/// command reads them from their file instead of showing them.
fn test_command(file: &Path, source: &KernelSource) -> String {
    let host = Host { os: cfg!(windows).then_some(Os::Windows), ..Host::default() };
    let quoted = |file: &Path| Shell(&host).path(&file.to_string_lossy());
    let command = format!("clprobe test --kernel {}", quoted(file));
    if source.options.trim().is_empty() {
        return command;
    }
    // PowerShell has `cat` too.
    format!("{command} --options \"$(cat {})\"", quoted(&file.with_extension("options")))
}
