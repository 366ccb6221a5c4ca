//! Reads an `.icd` file, which registers a driver with the OpenCL loader.
//!
//! The file should hold one line, with the name or path of the driver's library. Loaders are
//! strict, and silently skip a driver for as little as a stray space. So this parser is lenient. It
//! finds the library that was meant, and records the mistake as a [`Defect`].

use std::ffi::OsString;
use std::path::Path;

use clprobe_model::limits::ICD_FILE_BYTES;
use clprobe_model::report::{Defect, Driver, DriverStatus, LoaderKind, SourceType};

/// Returns the driver that the file was meant to register, with any defect that a loader of this
/// kind would trip over.
pub fn read(path: &Path, loader: Option<LoaderKind>) -> Driver {
    let mut driver = Driver::new(SourceType::IcdFile, path.display().to_string(), "");
    let (defect, error) = match contents(path) {
        Ok(bytes) => {
            let (library, defect) = parse(&bytes, loader);
            driver.exact_library = exact_name(&bytes, &library);
            driver.library = library;
            (defect, None)
        }
        Err((defect, error)) => (Some(defect), error),
    };
    driver.defect = defect;
    let target = path.read_link().ok().map(|target| path.with_file_name("").join(target));
    driver.source_target = target.map(|target| target.display().to_string());
    if driver.library.is_empty() {
        driver.status = DriverStatus::LoadFailed;
        driver.error = error.or(defect.map(|defect| format!("the file {}", defect.describe())));
    }
    driver
}

/// The library's name as the loader will use it. A Unix path need not be UTF-8, and the loader
/// passes its bytes on as they are.
fn exact_name(contents: &[u8], library: &str) -> OsString {
    #[cfg(unix)]
    if library.contains(char::REPLACEMENT_CHARACTER) {
        return std::os::unix::ffi::OsStringExt::from_vec(contents.trim_ascii().to_vec());
    }
    let _ = contents;
    library.into()
}

/// Reads the file, or returns its defect and perhaps a message. The type is checked first, since
/// opening a named pipe blocks.
fn contents(path: &Path) -> Result<Vec<u8>, (Defect, Option<String>)> {
    let unreadable = |error: std::io::Error| (Defect::Unreadable, Some(error.to_string()));
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err((Defect::NotAFile, None));
    }
    if metadata.len() > ICD_FILE_BYTES as u64 {
        return Err((
            Defect::TooLarge,
            Some(format!("the file is past the limit of {ICD_FILE_BYTES} bytes")),
        ));
    }
    std::fs::read(path).map_err(unreadable)
}

/// Returns the library's name, and the first defect that the text has.
fn parse(bytes: &[u8], loader: Option<LoaderKind>) -> (String, Option<Defect>) {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    let library = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    let (first_line, rest) = text.split_once('\n').unwrap_or((&text, ""));
    let reads_whole_file = matches!(loader, Some(LoaderKind::Khronos | LoaderKind::OldKhronos));
    let defects = [
        (library.is_empty(), Defect::Empty),
        (encoding_rs::Encoding::for_bom(bytes).is_some(), Defect::ByteOrderMark),
        (first_line.ends_with('\r'), Defect::CarriageReturn),
        (first_line != library, Defect::StraySpace),
        (reads_whole_file && !rest.is_empty(), Defect::SecondLine),
    ];
    (library.into(), defects.into_iter().find(|(present, _)| *present).map(|(_, defect)| defect))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_library_is_found_whatever_the_defect() {
        use LoaderKind::{Khronos, OclIcd};
        let cases: [(&[u8], _, _); 9] = [
            (b"a.so", Khronos, None),
            (b"a.so\n", Khronos, None),
            (b"a.so\n\n", OclIcd, None),
            (b"a.so\n\n", Khronos, Some(Defect::SecondLine)),
            (b"a.so\r\n", OclIcd, Some(Defect::CarriageReturn)),
            (b"a.so \n", OclIcd, Some(Defect::StraySpace)),
            (b"\na.so\n", OclIcd, Some(Defect::StraySpace)),
            (b"\xEF\xBB\xBFa.so\n", OclIcd, Some(Defect::ByteOrderMark)),
            (b"\xFF\xFEa\0.\0s\0o\0", OclIcd, Some(Defect::ByteOrderMark)),
        ];
        for (bytes, loader, defect) in cases {
            assert_eq!(parse(bytes, Some(loader)), ("a.so".into(), defect), "{bytes:?}");
        }
    }
}
