//! Works out which environment variables a process's OpenCL drivers were given.
//!
//! A plain reading of the environment misleads in two ways. OpenCL loaders damage some variables as
//! they parse them, and some variables have an effect only as a program starts.

use std::ffi::{OsStr, OsString};

use clprobe_model::report::{ICD_FILENAMES, LAYERS};
use clprobe_probe::discover::Environment;

use super::system::os_string;

/// Loaders split these lists in place, by writing a NUL over each colon. So a process that has used
/// OpenCL seems to have only the list's first entry, and the other entries follow as strings
/// without a name.
const SPLIT_BY_LOADERS: [&str; 2] = [ICD_FILENAMES, LAYERS];

/// The prefixes of the variables that the C library reads only as a program starts. A later change
/// to one has no effect on that program.
const READ_AT_START: [&str; 3] = ["GLIBC_TUNABLES", "LD_", "MALLOC_"];

/// Splits `NAME=value`. On Windows a name may itself begin with `=`.
pub fn split(entry: &[u8]) -> Option<(OsString, OsString)> {
    let (name, value) = entry.split_at(1 + memchr::memchr(b'=', entry.get(1..)?)?);
    Some((os_string(name), os_string(&value[1..])))
}

/// Parses a block of `NAME=value` entries that each end with a NUL, and rejoins any list that a
/// loader has split. Returns `None` if the process has written over the block, as servers do to
/// change their name in `ps`.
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

/// The variables that really affect a process, given those that it has `now` and those that it
/// started with. The starting value is used for a variable that is read only at the start, and for
/// a list that a loader has cut short.
pub fn in_effect(mut now: Environment, at_start: Option<&Environment>) -> Environment {
    let Some(at_start) = at_start else { return now };
    let is_read_at_start =
        |name: &OsStr| READ_AT_START.iter().any(|start| name.to_string_lossy().starts_with(start));
    now.retain(|name, _| !is_read_at_start(name));
    for (name, first_value) in at_start {
        let was_split = SPLIT_BY_LOADERS.iter().any(|split| name == split)
            && now.get(name).is_some_and(|value| {
                let rest = first_value.as_encoded_bytes().strip_prefix(value.as_encoded_bytes());
                rest.is_some_and(|rest| rest.starts_with(b":"))
            });
        if is_read_at_start(name) || was_split {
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
    fn a_list_that_a_loader_has_split_is_rejoined() {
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
