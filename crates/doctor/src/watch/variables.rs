//! Works out the variables that a process's drivers were given.

use std::ffi::{OsStr, OsString};

use clprobe_model::report::{ICD_FILENAMES, LAYERS};
use clprobe_probe::discover::Environment;

use super::system::os_string;

/// Loaders split these lists in place, by writing a NUL over each colon. So a process that has used
/// OpenCL seems to have only the first entry, and the others follow it as strings with no name.
const SPLIT_BY_LOADERS: [&str; 2] = [ICD_FILENAMES, LAYERS];

/// The C library reads these only as a program starts, so a later change has no effect on it.
const READ_AT_START: [&str; 3] = ["GLIBC_TUNABLES", "LD_", "MALLOC_"];

/// Splits `NAME=value`. On Windows a name may itself begin with `=`.
pub fn split(entry: &[u8]) -> Option<(OsString, OsString)> {
    let (name, value) = entry.split_at(1 + memchr::memchr(b'=', entry.get(1..)?)?);
    Some((os_string(name), os_string(&value[1..])))
}

/// Reads entries that each end with a NUL. `None` if the process has written over them, as servers
/// do to change their name in `ps`.
pub fn parse(block: &[u8]) -> Option<Environment> {
    let mut variables: Vec<(OsString, OsString)> = Vec::new();
    for entry in block.split_inclusive(|&byte| byte == 0) {
        let entry = entry.strip_suffix(&[0])?;
        match (split(entry), variables.last_mut()) {
            (Some(variable), _) => variables.push(variable),
            (None, Some((name, list))) if SPLIT_BY_LOADERS.iter().any(|split| name == split) => {
                list.extend([OsStr::new(":"), &os_string(entry)]);
            }
            (None, _) => return None,
        }
    }
    Some(variables.into_iter().collect())
}

/// The variables that count, given those that a process has `now` and those that it started with.
pub fn in_effect(mut now: Environment, at_start: Option<&Environment>) -> Environment {
    let Some(at_start) = at_start else { return now };
    let is_fixed =
        |name: &OsStr| READ_AT_START.iter().any(|start| name.to_string_lossy().starts_with(start));
    now.retain(|name, _| !is_fixed(name));
    for (name, first_value) in at_start {
        let was_split = SPLIT_BY_LOADERS.iter().any(|split| name == split)
            && now.get(name).is_some_and(|value| {
                let rest = first_value.as_encoded_bytes().strip_prefix(value.as_encoded_bytes());
                rest.is_some_and(|rest| rest.starts_with(b":"))
            });
        if is_fixed(name) || was_split {
            now.insert(name.clone(), first_value.clone());
        }
    }
    now
}

#[cfg(test)]
mod tests {
    use super::*;

    fn environment<const N: usize>(pairs: [(&str, &str); N]) -> Environment {
        pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
    }

    #[test]
    fn a_list_that_a_loader_has_split_is_whole_again() {
        let whole = environment([("OPENCL_LAYERS", "a.so:b.so"), ("B", "=")]);
        assert_eq!(parse(b"OPENCL_LAYERS=a.so\0b.so\0B==\0"), Some(whole.clone()));
        let now = environment([("OPENCL_LAYERS", "a.so"), ("B", "=")]);
        assert_eq!(in_effect(now, Some(&whole)), whole);
    }

    #[test]
    fn variables_that_were_written_over_are_unknown() {
        assert_eq!(parse(b"A=1\0nginx: worker\0"), None);
    }

    #[test]
    fn a_late_change_of_the_library_path_does_not_count() {
        let now = environment([("LD_LIBRARY_PATH", "/late"), ("LD_PRELOAD", "a.so"), ("A", "2")]);
        let at_start = environment([("LD_LIBRARY_PATH", "/early"), ("A", "1")]);
        let expected = environment([("LD_LIBRARY_PATH", "/early"), ("A", "2")]);
        assert_eq!(in_effect(now, Some(&at_start)), expected);
    }
}
