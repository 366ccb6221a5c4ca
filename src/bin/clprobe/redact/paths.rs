//! Tells the system's own paths from those that a person chose.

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

/// Folders within those, in which people choose names too.
const PEOPLES_FOLDERS: [&str; 3] = ["/dev/shm/", "/etc/profiles/", "/nix/var/"];

/// Folders beside the users' homes that belong to nobody.
const SHARED_HOMES: [&str; 4] = ["linuxbrew", "shared", "public", "default"];

/// The text as names and paths are compared. Every character keeps its place.
pub fn folded(text: &str) -> String {
    text.chars().map(|c| if c == '\\' { '/' } else { small_letter(c) }).collect()
}

/// A letter stays as it is if its other case has another length, as `ß` and `SS` have.
fn small_letter(letter: char) -> char {
    if letter.is_ascii() {
        return letter.to_ascii_lowercase();
    }
    // Going by way of the capital unites the two small forms of the Greek sigma.
    let mut small = letter.to_uppercase().flat_map(char::to_lowercase);
    match (small.next(), small.next()) {
        (Some(small), None) if small.len_utf8() == letter.len_utf8() => small,
        _ => letter,
    }
}

fn ends_path(c: char) -> bool {
    c.is_whitespace() || c.is_control() || "\"'`:;,=()<>[]".contains(c)
}

/// Whether a path can start after `before`, as opposed to going on.
pub fn is_path_start(before: &str) -> bool {
    is_word_start(before) && !before.ends_with(['.', '_', '-', '/', '~'])
}

/// The length of the system's path that the folded text starts with.
pub fn system_path_length(folded: &str) -> Option<usize> {
    let folder = SYSTEM_FOLDERS.iter().find(|folder| folded.starts_with(**folder))?;
    if PEOPLES_FOLDERS.iter().any(|folder| folded.starts_with(folder)) {
        return None;
    }
    let rest = &folded[folder.len()..];
    Some(folder.len() + rest.find(ends_path).unwrap_or(rest.len()))
}

/// Where the text has a user's name as the name of a home folder.
pub fn home_names(text: &str) -> Vec<Range<usize>> {
    let folded = folded(text);
    let mut names = Vec::new();
    for parent in ["/home/", "/users/"] {
        for (at, _) in folded.match_indices(parent) {
            let start = folded.len() - folded[at + parent.len()..].trim_start_matches('/').len();
            let length = name_length(&text[start..], parent == "/users/");
            if length > 0 && !SHARED_HOMES.contains(&&folded[start..start + length]) {
                names.push(start..start + length);
            }
        }
    }
    names
}

/// A Windows profile's name may hold spaces. It runs to the next separator if one follows soon, and
/// otherwise for as long as its words start with capitals.
fn name_length(text: &str, may_hold_spaces: bool) -> usize {
    const LONGEST_NAME: usize = 256;
    const MOST_WORDS: usize = 4;
    let text = &text[..text.floor_char_boundary(LONGEST_NAME)];
    let ends_name = |&(at, c): &(usize, char)| match c {
        '/' | '\\' => true,
        ' ' => !may_hold_spaces,
        '\'' => !text[at + 1..].starts_with(char::is_alphabetic),
        _ => ends_path(c),
    };
    let end = text.char_indices().find(ends_name).map_or(text.len(), |(at, _)| at);
    let name = &text[..end];
    let is_folder = text[end..].starts_with(['/', '\\']) && !name.ends_with(' ');
    if is_folder && name.split(' ').count() <= MOST_WORDS {
        return end;
    }
    let mut spaces = name.match_indices(' ').map(|(at, _)| at);
    let end = spaces.find(|at| !name[at + 1..].starts_with(char::is_uppercase)).unwrap_or(end);
    // A sentence may end with the path.
    name[..end].trim_end_matches('.').len()
}
