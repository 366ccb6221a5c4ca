//! Finds the errors in a compiler's log. Every driver's compiler is Clang, or prints as it does.

const KEPT_LINES: usize = 12;
const LONGEST_LINE: usize = 300;

fn is_error(line: &str) -> bool {
    let line = line.to_lowercase();
    ["error:", "error :", "error(s):", "fatal"].iter().any(|mark| line.contains(mark))
}

/// The part of a log that a report keeps, which is a few lines from the first error on. A compiler
/// quotes the source, and a long log would give much of that away.
pub fn first_errors(log: &str) -> Option<String> {
    let lines = log.lines().filter(|line| !line.trim().is_empty());
    let first = lines.clone().position(is_error).unwrap_or(0);
    let kept = lines.skip(first).take(KEPT_LINES);
    let kept: Vec<_> = kept.map(|line| &line[..line.floor_char_boundary(LONGEST_LINE)]).collect();
    (!kept.is_empty()).then(|| kept.join("\n"))
}

/// The lines that state an error, without the source that they quote. If none seems to, this gives all.
pub fn error_lines(log: &str) -> Vec<&str> {
    let has_errors = log.lines().any(is_error);
    log.lines().filter(|line| is_error(line) || !has_errors).map(str::trim).collect()
}

/// The words of the first error. The file name before them differs from one build to the next.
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
