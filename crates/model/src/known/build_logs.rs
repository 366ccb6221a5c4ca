//! Finds the errors in the log that a driver's compiler writes when it builds a kernel.
//!
//! OpenCL programs compile their kernels at run time, with a compiler that is part of the driver.
//! Every driver's compiler is Clang or formats its errors as Clang does, so one set of rules serves
//! them all.

const KEPT_LINES: usize = 12;
const MAX_LINE_BYTES: usize = 300;

fn is_error(line: &str) -> bool {
    let line = line.to_lowercase();
    ["error:", "error :", "error(s):", "fatal"].iter().any(|mark| line.contains(mark))
}

/// Returns the part of a log that a report keeps, which is a few lines from the first error on.
/// Returns `None` if the log is blank.
///
/// The log is cut short because a compiler quotes the source, and a long log would reveal much of a
/// program's code.
pub fn first_errors(log: &str) -> Option<String> {
    let lines = log.lines().filter(|line| !line.trim().is_empty());
    let first = lines.clone().position(is_error).unwrap_or(0);
    let kept = lines.skip(first).take(KEPT_LINES);
    let kept: Vec<_> = kept.map(|line| &line[..line.floor_char_boundary(MAX_LINE_BYTES)]).collect();
    if kept.is_empty() { None } else { Some(kept.join("\n")) }
}

/// Returns the lines that state an error, without the source lines that they quote. If no line
/// looks like an error, it returns all the lines.
pub fn error_lines(log: &str) -> Vec<&str> {
    let has_errors = log.lines().any(is_error);
    log.lines().filter(|line| is_error(line) || !has_errors).map(str::trim).collect()
}

/// Returns the text of the first error without the file name and position, which differ from one
/// build to the next.
pub fn first_message(log: &str) -> Option<&str> {
    error_lines(log).first()?.rsplit(": ").next()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLANG: &str = "<kernel>:1:9: warning: unused\n  int a;\n\
        <kernel>:2:3: error: use of undeclared identifier 'x'\n  x = 1;\n  ^\n";
    const POCL: &str = "error: /tmp/tempfile_Xy.cl:2:3: use of undeclared identifier 'x'\n";

    #[test]
    fn a_log_is_kept_from_its_first_error() {
        let kept = first_errors(CLANG).unwrap();
        assert_eq!(kept, "<kernel>:2:3: error: use of undeclared identifier 'x'\n  x = 1;\n  ^");
        assert_eq!(first_errors(&POCL.repeat(1000)).unwrap().lines().count(), KEPT_LINES);
        assert_eq!(first_errors(" \n"), None);
    }

    #[test]
    fn one_error_has_the_same_words_under_every_driver() {
        for log in [CLANG, POCL] {
            assert_eq!(first_message(log), Some("use of undeclared identifier 'x'"));
        }
    }
}
