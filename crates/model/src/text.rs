//! String helpers that all of clprobe's crates share.
//!
//! The first few escape text that comes from drivers or files, so that it cannot control the user's
//! terminal. The rest format numbers and sentences, suggest corrections for misspelt names, and
//! take file names apart.

use std::borrow::Cow;

pub const NO_BREAK_SPACE: char = '\u{A0}';

/// Whether a terminal would act on the character instead of showing it. That includes Unicode's
/// line separators and the characters that change the direction of text.
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Replaces each control character with its Rust escape, so the result is always a single line.
pub fn escape(text: &str) -> Cow<'_, str> {
    replace_chars(text, is_control, |c| c.escape_default().to_string())
}

/// Rewrites as `\uXXXX` the characters of serialised JSON that would not survive being copied and
/// pasted. Those are the control characters other than newline, and the no-break space. Any
/// characters in `also` are rewritten too.
pub fn escape_in_json<'a>(json: &'a str, also: &[char]) -> Cow<'a, str> {
    // `serde_json` escapes every ASCII control character except DEL.
    if json.is_ascii() && !also.iter().chain(&['\x7F']).any(|&c| json.contains(c)) {
        return Cow::Borrowed(json);
    }
    let should_replace =
        |c| (is_control(c) && c != '\n') || c == NO_BREAK_SPACE || also.contains(&c);
    replace_chars(json, should_replace, |c| format!("\\u{:04x}", u32::from(c)))
}

/// Replaces each character for which `should_replace` is true. Allocates only if there is such a
/// character.
pub fn replace_chars(
    text: &str,
    should_replace: impl Fn(char) -> bool,
    replacement: impl Fn(char) -> String,
) -> Cow<'_, str> {
    if !text.contains(&should_replace) {
        return Cow::Borrowed(text);
    }
    let mut replaced = String::with_capacity(text.len());
    for c in text.chars() {
        if should_replace(c) {
            replaced.push_str(&replacement(c));
        } else {
            replaced.push(c);
        }
    }
    Cow::Owned(replaced)
}

/// Normalises a library's name so that its 32-bit and 64-bit builds compare equal. For example,
/// `nvOpenCL64.dll` becomes `nvopencl.dll`.
pub fn without_bitness(name: &str) -> String {
    name.to_lowercase().replace("32", "").replace("64", "")
}

/// Formats a number with a singular or plural noun, as in `1 device` or `2 devices`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// Formats a number with commas between the thousands, as in `1,200`.
pub fn thousands(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        rest => format!("{},{:03}", thousands(rest), number % 1000),
    }
}

pub fn yes_or_no(value: bool) -> &'static str {
    if value { "yes" } else { "no" }
}

pub fn join(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(separator)
}

/// Adds a capital letter and a full stop, so that "unset A" becomes "Unset A."
pub fn sentence(instruction: &str) -> String {
    let (first, rest) = instruction.split_at_checked(1).unwrap_or(("", instruction));
    format!("{}{rest}.", first.to_uppercase())
}

/// Normalises a name that a user typed, for comparison. The name is trimmed and put in lower case,
/// and each `-` or space becomes `_`.
pub fn normalise_name(name: &str) -> String {
    name.trim().to_ascii_lowercase().replace(['-', ' '], "_")
}

/// Returns the candidate that `typed` is most probably a misspelling or a part of. Returns `None`
/// if no candidate is close enough to suggest.
pub fn closest<T: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let typed = normalise_name(typed);
    let allowed_edits = if typed.len() < 3 { 0 } else { (typed.len() / 4).clamp(1, 3) };
    let distance = |candidate: &T| {
        let candidate = normalise_name(candidate.as_ref());
        let length_difference = candidate.len().abs_diff(typed.len());
        if typed.len() >= 4 && candidate.contains(&typed) {
            return Some((length_difference, 0));
        }
        if length_difference > allowed_edits {
            return None;
        }
        let edits = strsim::damerau_levenshtein(&candidate, &typed);
        // Break ties in favour of the candidate with the fewest characters that were not typed.
        // `fp46` is as close to `fp16` as to `fp64`, but swapping two characters is the likelier
        // mistake.
        let new_letters = candidate.chars().filter(|&letter| !typed.contains(letter)).count();
        if edits <= allowed_edits { Some((edits, new_letters)) } else { None }
    };
    let close = candidates.into_iter().filter_map(|name| Some((distance(&name)?, name)));
    close.min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// Returns "; did you mean ...?" to append to an error message, or an empty string if there is no
/// suggestion.
pub fn did_you_mean(suggestion: Option<impl AsRef<str>>) -> String {
    suggestion.map(|name| format!("; did you mean `{}`?", name.as_ref())).unwrap_or_default()
}

/// The last component of a Unix or Windows path. `std::path` would not do, because the path may
/// come from a report that was saved on another operating system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Whether a file's name ends in `.so`, perhaps with a version, as `libc.so.6` does.
pub fn is_shared_object(name: &str) -> bool {
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    unversioned.ends_with(".so")
}

/// Formats a size in binary units with up to two decimals, as in `79.18 GiB`.
pub fn size(bytes: u128) -> String {
    const UNITS: [&str; 7] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let power = (bytes.max(1).ilog(1024) as usize).min(UNITS.len() - 1);
    let digits = format!("{:.2}", bytes as f64 / 1024_f64.powi(power as i32));
    let unit = if bytes == 1 { "byte" } else { UNITS[power] };
    format!("{} {unit}", digits.trim_end_matches('0').trim_end_matches('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_keeps_only_its_line_breaks_raw() {
        assert_eq!(escape_in_json("[\n\"\x7F\"]", &[]), "[\n\"\\u007f\"]");
        assert_eq!(escape_in_json("\"é\u{A0}\u{9b}<\"", &['<']), r#""é\u00a0\u009b\u003c""#);
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        let names = ["id", "name", "max_compute_units", "cl_khr_fp16", "cl_khr_fp64"];
        for (typed, expected) in [
            ("nmae", Some("name")),
            ("Compute Units", Some("max_compute_units")),
            ("cl_khr_fp46", Some("cl_khr_fp64")),
            ("fp64", Some("cl_khr_fp64")),
            ("cl_khr_gl_sharing", None),
            ("vram", None),
            ("x", None),
            ("", None),
        ] {
            assert_eq!(closest(typed, names), expected, "{typed}");
        }
    }

    #[test]
    fn control_characters_are_spelt_out() {
        assert_eq!(escape("é\x1b[2J\n\u{9b}\u{202e}"), r"é\u{1b}[2J\n\u{9b}\u{202e}");
    }

    #[test]
    fn sizes_are_rounded_to_two_decimals() {
        let sizes = [0, 1000, 1024, 49_152, 85_017_493_504].map(size);
        assert_eq!(sizes, ["0 bytes", "1000 bytes", "1 KiB", "48 KiB", "79.18 GiB"]);
    }
}
