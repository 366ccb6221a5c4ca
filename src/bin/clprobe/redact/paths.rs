//! Recognises paths for the redactor: the system's own paths, which are kept, and home folders,
//! which hold users' names.
//!
//! A report may come from any operating system, and its paths occur inside other text. So these
//! functions work on strings and not on `Path`s.

use std::ops::Range;

use super::spans::is_word_start;

/// Folders in which the system and its packages chose every name. Paths are compared in lower case
/// and with forward slashes.
#[rustfmt::skip]
const SYSTEM_FOLDERS: [&str; 32] = [
    "/bin/", "/dev/", "/etc/", "/gnu/", "/lib/", "/lib32/", "/lib64/", "/library/", "/nix/", "/proc/",
    "/sbin/", "/snap/", "/sys/", "/system/", "/usr/bin/", "/usr/include/", "/usr/lib/", "/usr/lib32/",
    "/usr/lib64/", "/usr/libexec/", "/usr/sbin/", "/usr/share/", "/usr/src/", "/vendor/", "/run/opengl-driver/",
    "/var/lib/flatpak/", "/var/lib/snapd/", "c:/windows/", "c:/program files/",
    "c:/program files (x86)/", "hklm/", "hkey_local_machine/",
];

/// The exceptions within [`SYSTEM_FOLDERS`], in which people choose names too.
const USER_NAMED_FOLDERS: [&str; 3] = ["/dev/shm/", "/etc/profiles/", "/nix/var/"];

/// Folders beside the users' homes that belong to nobody.
const SHARED_HOMES: [&str; 4] = ["linuxbrew", "shared", "public", "default"];

/// Returns the text in the form in which names and paths are compared: in lower case, and with
/// forward slashes. Every character keeps its byte offset, so a range that is found in the result
/// is valid in the original.
pub fn folded(text: &str) -> String {
    text.chars().map(|c| if c == '\\' { '/' } else { lower_case(c) }).collect()
}

/// Converts a letter to lower case, unless that would change its length, as it would for `ß`, whose
/// capital is `SS`.
fn lower_case(letter: char) -> char {
    if letter.is_ascii() {
        return letter.to_ascii_lowercase();
    }
    // Converting to upper case first makes the two lower-case forms of the Greek sigma equal.
    let mut lower = letter.to_uppercase().flat_map(char::to_lowercase);
    match (lower.next(), lower.next()) {
        (Some(lower), None) if lower.len_utf8() == letter.len_utf8() => lower,
        _ => letter,
    }
}

/// Whether this character ends a path that stands inside other text.
fn ends_path(c: char) -> bool {
    c.is_whitespace() || c.is_control() || "\"'`:;,=()<>[]".contains(c)
}

/// Whether a new path can start after `before`, instead of continuing an earlier path or word.
pub fn is_path_start(before: &str) -> bool {
    is_word_start(before) && !before.ends_with(['.', '_', '-', '/', '~'])
}

/// The length in bytes of the system path at the start of the folded text, or `None` if the text
/// does not start with one.
pub fn system_path_length(folded: &str) -> Option<usize> {
    let folder = SYSTEM_FOLDERS.iter().find(|folder| folded.starts_with(**folder))?;
    if USER_NAMED_FOLDERS.iter().any(|folder| folded.starts_with(folder)) {
        return None;
    }
    let rest = &folded[folder.len()..];
    Some(folder.len() + rest.find(ends_path).unwrap_or(rest.len()))
}

/// The byte ranges of the user names that follow `/home/` or `/Users/` in the text.
pub fn home_names(text: &str) -> Vec<Range<usize>> {
    let folded = folded(text);
    let mut names = Vec::new();
    for parent in ["/home/", "/users/"] {
        for (index, _) in folded.match_indices(parent) {
            let start = folded.len() - folded[index + parent.len()..].trim_start_matches('/').len();
            let length = name_length(&text[start..], parent == "/users/");
            if length > 0 && !SHARED_HOMES.contains(&&folded[start..start + length]) {
                names.push(start..start + length);
            }
        }
    }
    names
}

/// The length in bytes of the home folder's name at the start of `text`.
///
/// The name of a Windows profile may hold spaces, so its end is not obvious. The name runs to the
/// next path separator if one follows within a few words. Otherwise it runs for as long as its
/// words start with capitals.
fn name_length(text: &str, may_hold_spaces: bool) -> usize {
    const LONGEST_NAME: usize = 256;
    const MOST_WORDS: usize = 4;
    let text = &text[..text.floor_char_boundary(LONGEST_NAME)];
    let ends_name = |&(index, c): &(usize, char)| match c {
        '/' | '\\' => true,
        ' ' => !may_hold_spaces,
        // An apostrophe within a word, as in `O'Neil`, is not a closing quotation mark.
        '\'' => !text[index + 1..].starts_with(char::is_alphabetic),
        _ => ends_path(c),
    };
    let end = text.char_indices().find(ends_name).map_or(text.len(), |(index, _)| index);
    let name = &text[..end];
    let is_folder = text[end..].starts_with(['/', '\\']) && !name.ends_with(' ');
    if is_folder && name.split(' ').count() <= MOST_WORDS {
        return end;
    }
    let mut spaces = name.match_indices(' ').map(|(index, _)| index);
    let end =
        spaces.find(|index| !name[index + 1..].starts_with(char::is_uppercase)).unwrap_or(end);
    // A full stop at the end belongs to the sentence.
    name[..end].trim_end_matches('.').len()
}
