//! Creates this process's record, and describes the process in it. This happens once, when the
//! first OpenCL loader sets the layer up.
//!
//! The *record* is the memory-mapped file in which the layer notes the program's calls.
//! [`crate::record`] gives its layout.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::record::{Layout, Process};
use crate::{RECORDS_VARIABLE, os};

/// No record is created if the folder already holds this many. clprobe removes each record from the
/// folder as it appears. But if clprobe has been killed, the processes that live on would otherwise
/// fill the disk.
const MAX_RECORDS: usize = 32;

/// Returns `None` if clprobe is not observing this process, or if the file cannot be made. The
/// program then runs unobserved.
pub(crate) fn create_record() -> Option<&'static Layout> {
    let folder = PathBuf::from(std::env::var_os(RECORDS_VARIABLE)?);
    if folder.read_dir().ok()?.nth(MAX_RECORDS - 1).is_some() {
        return None;
    }
    let time = SystemTime::now().duration_since(UNIX_EPOCH).ok()?.as_micros() as u64;
    let layout = map_new_file(&folder.join(format!("{}-{time}", std::process::id())))?;
    describe(&layout.record.process);
    layout.record.process.start_time.set(time);
    Some(layout)
}

fn map_new_file(path: &Path) -> Option<&'static Layout> {
    let file = File::create_new(path).ok()?;
    let Some(address) = os::map(&file, size_of::<Layout>()) else {
        let _ = std::fs::remove_file(path);
        return None;
    };
    // SAFETY: the mapping has this size, starts at a page, and is never removed. It holds zeros,
    // which are valid for a type that consists of atomic integers.
    Some(unsafe { address.cast().as_ref() })
}

fn describe(process: &Process) {
    let path = |path: std::io::Result<PathBuf>| path.unwrap_or_default().into_os_string();
    process.program.set(path(std::env::current_exe()).as_encoded_bytes());
    process.working_folder.set(path(std::env::current_dir()).as_encoded_bytes());
    for (name, value) in std::env::vars_os() {
        for part in [name.as_encoded_bytes(), b"=", value.as_encoded_bytes(), b"\0"] {
            process.variables.append(part);
        }
    }
    os::for_each_library(&mut |file| {
        process.libraries.append(file);
        process.libraries.append(b"\0");
    });
    if cfg!(target_os = "linux") {
        process.first_variables.set(&std::fs::read("/proc/self/environ").unwrap_or_default());
        process.limits.set(&std::fs::read("/proc/self/limits").unwrap_or_default());
    }
}
