//! Finds the names of users and of the host in a string, and users' home folders.
//!
//! A name can be hard to tell from other words, since people call accounts and machines `dev`,
//! `nvidia` or `h100`. So [`Name`] records how ordinary each name is, which decides where it is
//! replaced. Names are compared after [`folded`] has removed differences of case and of path
//! separators.

use std::collections::HashSet;
use std::net::IpAddr;

use clprobe_model::known::{is_common_word, is_model_number};
use clprobe_model::report::Host;
use indexmap::IndexSet;

use super::paths::{self, folded, is_path_start};
use super::spans::{Spans, is_word_end, is_word_start};

const HOST_PLACEHOLDER: &str = "host-1";
const USER_PLACEHOLDER: &str = "user-1";

/// The most users whose names are searched for in text. Any further user's name is replaced only
/// where it names a home folder.
const MAX_USERS_SEARCHED: usize = 16;

/// Words that are usual in the paths of drivers. Some are default account names too.
#[rustfmt::skip]
const PARTS_OF_PATHS: [&str; 44] = [
    "amd", "amdgpu", "amdocl", "android", "arch", "beignet", "bin", "cache", "conda", "cpu", "cuda",
    "debian", "dev", "dll", "dri", "drivers", "envs", "etc", "fedora", "gnu", "gpu", "home", "icd",
    "intel", "lib", "lib64", "linux", "local", "mesa", "nvidia", "oneapi", "opencl", "opt", "pocl",
    "rocm", "rusticl", "share", "so", "tmp", "ubuntu", "users", "usr", "vendors", "windows",
];

/// One spelling of a user's or a host's name that is to be hidden.
struct Name {
    name: String,
    placeholder: String,
    /// The name is shorter than three bytes, or is also an ordinary word of this report, such as
    /// `nvidia`. It is then replaced only in its exact case and where it stands alone, so that
    /// `NVIDIA` and `nvidia-smi` are kept.
    is_ordinary: bool,
    /// A report would not contain this word except as the name. So it is replaced in drivers'
    /// answers too.
    is_distinctive: bool,
}

/// The names to hide in one report, and their placeholders.
pub struct Names {
    /// Sorted with the longest first, so that a name is matched before any name that is part of it.
    entries: Vec<Name>,
    /// Every user's name, folded. The user at index 0 becomes `user-1`, and so on.
    users: IndexSet<String>,
    /// The user's home folder, folded. `None` if it is unknown, or is a folder that many share.
    home: Option<String>,
    /// The folder that `CLPROBE_ROOT` put in place of `/`, folded. System paths can start after it.
    root: Option<String>,
    /// The common words and model numbers in the report's descriptions, and [`PARTS_OF_PATHS`], all
    /// folded.
    ordinary_words: HashSet<String>,
}

impl Names {
    /// Collects the names in `host`. `descriptions` are the strings that name the hardware and the
    /// operating system, and they show which words are ordinary in this report.
    pub fn of<'a>(host: &Host, descriptions: impl Iterator<Item = &'a str>) -> Self {
        let words = descriptions.flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
        let words = words.filter(|word| is_model_number(word) || is_common_word(word));
        let user = host.user.as_deref().unwrap_or_default();
        let home = host.home.as_deref().map(|home| home.trim_end_matches(['/', '\\']));
        let home = home.filter(|home| is_personal_home(&folded(home), &folded(user)));
        let mut names = Self {
            entries: Vec::new(),
            users: IndexSet::from([folded(user)]),
            home: home.map(folded),
            root: host.root.as_deref().map(folded),
            ordinary_words: words.chain(PARTS_OF_PATHS).map(folded).collect(),
        };
        names.add_account(user, USER_PLACEHOLDER);
        // The folder's name may differ from the account's, as `Ada Lovelace` does from `ada`.
        names.add_account(home.map_or("", clprobe_model::text::file_name), USER_PLACEHOLDER);
        if let Some(user) = &host.sudo_user {
            names.placeholder_for(user);
        }
        if let Some(name) = &host.name {
            names.add(name, HOST_PLACEHOLDER);
            // The parts of `tower.lab.example` also occur alone. A domain of one word, such as
            // `local`, is not hidden.
            if let Some((machine, domain)) = name.split_once('.')
                && name.parse::<IpAddr>().is_err()
            {
                names.add(machine, HOST_PLACEHOLDER);
                if domain.contains('.') {
                    names.add(domain, HOST_PLACEHOLDER);
                }
            }
        }
        names
    }

    fn add(&mut self, name: &str, placeholder: &str) {
        self.add_spelling(name, placeholder);
        // Folding cannot tell that `STRAUSS` is `strauß`, so such spellings are added separately.
        for spelling in [name.to_uppercase(), name.to_lowercase()] {
            if folded(&spelling) != folded(name) {
                self.add_spelling(&spelling, placeholder);
            }
        }
    }

    fn add_spelling(&mut self, name: &str, placeholder: &str) {
        if name.is_empty() || self.entries.iter().any(|entry| entry.name == name) {
            return;
        }
        let is_ordinary = self.ordinary_words.contains(&folded(name)) || name.len() < 3;
        let is_distinctive =
            !is_ordinary && name.contains(char::is_alphabetic) && !is_common_word(name);
        let place = self.entries.partition_point(|entry| entry.name.len() >= name.len());
        self.entries.insert(
            place,
            Name {
                name: name.into(),
                placeholder: placeholder.into(),
                is_ordinary,
                is_distinctive,
            },
        );
    }

    /// Adds an account's name and its parts, since each part of `ada@corp.example`, `CORP\ada` or
    /// `Ada Lovelace` also occurs alone.
    fn add_account(&mut self, account: &str, placeholder: &str) {
        self.add(account, placeholder);
        for part in account.split(['@', '\\', ' ']).filter(|part| part.len() > 1).take(4) {
            self.add(part, placeholder);
        }
    }

    /// Returns the placeholder for a user. A new user gets the next number, and is searched for
    /// from then on.
    pub fn placeholder_for(&mut self, user: &str) -> String {
        let is_known = |entry: &&Name| {
            entry.placeholder != HOST_PLACEHOLDER && folded(&entry.name) == folded(user)
        };
        if let Some(entry) = self.entries.iter().find(is_known) {
            return entry.placeholder.clone();
        }
        let index = self.users.insert_full(folded(user)).0;
        let placeholder = format!("user-{}", index + 1);
        if index < MAX_USERS_SEARCHED {
            self.add_account(user, &placeholder);
        }
        placeholder
    }

    /// Every name that is searched for in text, folded.
    pub fn search_terms(&self) -> impl Iterator<Item = String> {
        self.entries.iter().map(|entry| folded(&entry.name))
    }

    /// Registers each user whose home folder occurs in `text`.
    pub fn learn_from_homes(&mut self, text: &str) {
        for name in paths::home_names(text) {
            self.placeholder_for(&text[name]);
        }
    }

    /// Replaces the fields of `host` that hold nothing but a name.
    pub fn hide_in(&mut self, host: &mut Host) {
        host.name = host.name.as_ref().map(|_| HOST_PLACEHOLDER.into());
        host.user = host.user.as_ref().map(|_| USER_PLACEHOLDER.into());
        host.sudo_user = host.sudo_user.as_ref().map(|user| self.placeholder_for(user));
    }

    /// Replaces the user's own home folder, wherever it is, with a standard one such as
    /// `/home/user-1`. Then replaces the user's name in every other path that looks like a home
    /// folder.
    pub fn replace_homes(&mut self, spans: &mut Spans) {
        let text = spans.text;
        if !text.contains(['/', '\\']) {
            return;
        }
        if let Some(home) = &self.home {
            let folded = folded(text);
            for (start, _) in folded.match_indices(home.as_str()) {
                let (before, after) = (&folded[..start], &folded[start + home.len()..]);
                // The match must start a path, since `/mnt/root` is not root's home. A home with
                // two or more components may also follow other text, as in `-L/home/ada`.
                let is_start = is_path_start(&text[..start])
                    || home.rfind('/') > Some(0) && !before.ends_with('/');
                if is_start && is_word_end(after) && !continues_word(after) {
                    let parent = if home.starts_with('/') { "/home/" } else { r"C:\Users\" };
                    spans.replace(start..start + home.len(), format!("{parent}{USER_PLACEHOLDER}"));
                }
            }
        }
        for name in paths::home_names(text) {
            if spans.is_free(&name) {
                let placeholder = self.placeholder_for(&text[name.clone()]);
                spans.replace(name, placeholder);
            }
        }
    }

    /// Replaces every known name.
    pub fn replace_names(&self, spans: &mut Spans) {
        self.find(spans, |_| true);
    }

    /// Replaces only the names that cannot be mistaken for other words.
    pub fn replace_distinctive_names(&self, spans: &mut Spans) {
        self.find(spans, |entry| entry.is_distinctive);
    }

    fn find(&self, spans: &mut Spans, is_wanted: fn(&&Name) -> bool) {
        let text = spans.text;
        let folded_text = folded(text);
        self.keep_system_paths(spans, &folded_text);
        for entry in self.entries.iter().filter(is_wanted) {
            for (start, name) in folded_text.match_indices(&folded(&entry.name)) {
                let range = start..start + name.len();
                if entry.matches_in_context(
                    &text[..start],
                    &text[range.clone()],
                    &text[range.end..],
                ) {
                    spans.replace(range, &entry.placeholder);
                }
            }
        }
    }

    /// Protects the system's own paths from replacement, so that a user called `dev` leaves
    /// `/dev/nvidia0` as it is.
    fn keep_system_paths(&self, spans: &mut Spans, folded: &str) {
        let mut next = 0;
        // A system path starts with `/`, with `c:`, or with the `h` of a registry key such as
        // `hklm`.
        for (start, _) in folded.match_indices(['/', 'c', 'h']) {
            let is_under_root =
                self.root.as_ref().is_some_and(|root| folded[..start].ends_with(root));
            if start >= next
                && (is_path_start(&spans.text[..start]) || is_under_root)
                && let Some(length) = paths::system_path_length(&folded[start..])
            {
                next = start + length;
                spans.keep(start..next);
            }
        }
    }
}

impl Name {
    /// Whether `found`, which equals this name apart from case, is really the name, given the text
    /// `before` and `after` it.
    fn matches_in_context(&self, before: &str, found: &str, after: &str) -> bool {
        let is_digit = |c: char| c.is_ascii_digit();
        // Most names only have to be a whole word.
        if !self.is_ordinary && !found.starts_with(is_digit) {
            // Digits around the name are allowed, because people number their folders, as in
            // `ada2024`. But digits must not extend a name that ends in one: `node12` is a
            // different host from `node1`.
            let after =
                if found.ends_with(is_digit) { after } else { after.trim_start_matches(is_digit) };
            let starts_word =
                is_word_start(before) || is_word_start(before.trim_end_matches(is_digit));
            return starts_word && is_word_end(after);
        }
        // The name is an ordinary word or starts with a digit, so the rules are stricter.
        if !is_word_start(before) || !is_word_end(after) {
            return false;
        }
        // Beside an `@`, as in `user@host`, the word is a name whether it is in upper or lower
        // case.
        if before.ends_with('@') || after.starts_with('@') {
            return !continues_word(after);
        }
        // Elsewhere it must be spelt exactly, and must not be part of a longer word such as
        // `nvidia-smi`. A usual part of a path is kept in a path, and a single character is kept
        // outside one.
        let before_separator = before.strip_suffix(['-', '_', '.']);
        let stands_alone = before_separator.is_none_or(is_word_start) && !continues_word(after);
        let is_in_path = before.ends_with(['/', '\\']) || after.starts_with(['/', '\\']);
        let is_expected_here =
            if is_in_path { PARTS_OF_PATHS.contains(&found) } else { found.len() == 1 };
        stands_alone && found == self.name && !is_expected_here
    }
}

/// Whether a word goes on past a dash, an underscore or a dot, as `nvidia` does in `nvidia-smi`.
fn continues_word(after: &str) -> bool {
    after.strip_prefix(['-', '_', '.']).is_some_and(|rest| !is_word_end(rest))
}

/// Whether `home` belongs to this user alone, and so should be hidden. A service's home may be `/`,
/// `/tmp` or `/usr/sbin`, and replacing that would damage unrelated paths. Both arguments are
/// folded.
fn is_personal_home(home: &str, user: &str) -> bool {
    let name = clprobe_model::text::file_name(home);
    let is_system = paths::system_path_length(&format!("{home}/")).is_some();
    let is_top_level = home.rfind('/') == Some(0);
    if is_top_level {
        return home == "/root";
    }
    !name.is_empty()
        && !is_system
        && (name == user || !home.starts_with("/var/") || home.contains("/home/"))
}
