//! Works out which OpenCL loader a file is, from the strings in the file.
//!
//! A loader is the library that applications link to, and that loads the drivers. There are
//! several, which differ in the folder and the environment variables that they read. Asking a
//! loader its name would make it load every driver, so we read its file instead.

use std::path::Path;

use clprobe_model::limits::MIB;
use clprobe_model::report::{Loader, LoaderKind, VENDOR_PATH};
use memchr::memmem;

use super::paths;

/// Loaders are small. A larger file is a driver, and not worth reading.
const LARGEST_LOADER: u64 = 8 * MIB as u64;
const VENDORS: &str = "/OpenCL/vendors";

/// Strings that identify each kind of loader. The first string that the file contains decides.
const SIGNATURES: [(&str, LoaderKind); 6] = [
    (VENDOR_PATH, LoaderKind::OclIcd),
    ("ocl_icd_loader.c", LoaderKind::OclIcd),
    ("Khronos OpenCL ICD Loader", LoaderKind::Khronos),
    (r"SOFTWARE\Khronos\OpenCL\Vendors", LoaderKind::Khronos),
    ("OCL_ICD_VENDORS", LoaderKind::OldKhronos),
    ("/etc/OpenCL/vendors/\0", LoaderKind::OldKhronos),
];

/// Describes the library at `path`. A library with no loader's signature is taken as standalone,
/// which means that it implements OpenCL itself and loads no drivers.
pub fn describe(path: &Path) -> Loader {
    let small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_LOADER);
    let bytes = if small { std::fs::read(path).unwrap_or_default() } else { Vec::new() };
    let holds = |text: &str| memmem::find(&bytes, text.as_bytes()).is_some();
    let mut loader = Loader { path: Some(paths::absolute_string(path)), ..Loader::default() };
    loader.exact_library = path.into();
    let kind = SIGNATURES.iter().find(|(text, _)| holds(text)).map(|(_, kind)| *kind);
    loader.kind = Some(kind.unwrap_or(LoaderKind::Standalone));
    if kind.is_some() {
        loader.vendors_folder = vendors_folder(&bytes);
        loader.variables =
            Loader::VARIABLES.into_iter().filter(|name| holds(name)).map(Into::into).collect();
    }
    loader
}

/// The loader's built-in folder of `.icd` files. That is the first C string in the file that is an
/// absolute path with `/OpenCL/vendors` in it, cut after those words.
fn vendors_folder(bytes: &[u8]) -> Option<String> {
    memmem::find_iter(bytes, VENDORS).find_map(|at| {
        let start = memchr::memrchr(0, &bytes[..at]).map_or(0, |nul| nul + 1);
        let folder = std::str::from_utf8(&bytes[start..at + VENDORS.len()]).ok()?;
        folder.starts_with('/').then(|| folder.into())
    })
}
