//! Finds the names of users and of the host, and users' home folders.

use std::collections::HashSet;
use std::net::IpAddr;

use clprobe_model::known::{is_common_word, is_model_number};
use clprobe_model::report::Host;
use indexmap::IndexSet;

use super::paths::{self, folded, is_path_start};
use super::spans::{Spans, is_word_end, is_word_start};

const HOST: &str = "host-1";
const USER: &str = "user-1";

/// So many users' names are sought in text. The rest are replaced in home folders only.
const MOST_USERS_SOUGHT: usize = 16;

/// The usual parts of drivers' paths. Some are default account names too.
#[rustfmt::skip]
const PARTS_OF_PATHS: [&str; 44] = [
    "amd", "amdgpu", "amdocl", "android", "arch", "beignet", "bin", "cache", "conda", "cpu", "cuda",
    "debian", "dev", "dll", "dri", "drivers", "envs", "etc", "fedora", "gnu", "gpu", "home", "icd",
    "intel", "lib", "lib64", "linux", "local", "mesa", "nvidia", "oneapi", "opencl", "opt", "pocl",
    "rocm", "rusticl", "share", "so", "tmp", "ubuntu", "users", "usr", "vendors", "windows",
];

struct Secret {
    name: String,
    placeholder: String,
    /// The name is also an ordinary word of this report, such as `nvidia`. It is then replaced only
    /// as it is spelt and where it stands alone, so that `NVIDIA` and `nvidia-smi` are kept.
    is_ordinary: bool,
    /// No report has this word unless it is the name. So it is replaced in drivers' answers too.
    is_distinctive: bool,
}

pub struct Names {
    /// The longest come first.
    secrets: Vec<Secret>,
    /// Every user's name, folded. Its place gives the number of its placeholder.
    users: IndexSet<String>,
    /// The user's home folder, folded, unless it is one that many share.
    home: Option<String>,
    root: Option<String>,
    ordinary_words: HashSet<String>,
}

impl Names {
    /// `descriptions` are the values that name the hardware and the system.
    pub fn of<'a>(host: &Host, descriptions: impl Iterator<Item = &'a str>) -> Self {
        let words = descriptions.flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
        let words = words.filter(|word| is_model_number(word) || is_common_word(word));
        let user = host.user.as_deref().unwrap_or_default();
        let home = host.home.as_deref().map(|home| home.trim_end_matches(['/', '\\']));
        let home = home.filter(|home| is_personal(&folded(home), &folded(user)));
        let mut names = Self {
            secrets: Vec::new(),
            users: IndexSet::from([folded(user)]),
            home: home.map(folded),
            root: host.root.as_deref().map(folded),
            ordinary_words: words.chain(PARTS_OF_PATHS).map(folded).collect(),
        };
        names.add_account(user, USER);
        // The folder may be named otherwise than the account, as `Ada Lovelace` is for `ada`.
        names.add_account(home.map_or("", clprobe_model::text::file_name), USER);
        if let Some(user) = &host.sudo_user {
            names.placeholder_for(user);
        }
        if let Some(name) = &host.name {
            names.add(name, HOST);
            if let (Some((machine, domain)), Err(_)) =
                (name.split_once('.'), name.parse::<IpAddr>())
            {
                names.add(machine, HOST);
                names.add(if domain.contains('.') { domain } else { "" }, HOST);
            }
        }
        names
    }

    fn add(&mut self, name: &str, placeholder: &str) {
        self.add_spelling(name, placeholder);
        // Folding cannot tell that `STRAUSS` is `strauß`.
        for spelling in [name.to_uppercase(), name.to_lowercase()] {
            if folded(&spelling) != folded(name) {
                self.add_spelling(&spelling, placeholder);
            }
        }
    }

    fn add_spelling(&mut self, name: &str, placeholder: &str) {
        if name.is_empty() || self.secrets.iter().any(|secret| secret.name == name) {
            return;
        }
        let is_ordinary = self.ordinary_words.contains(&folded(name)) || name.len() < 3;
        let is_distinctive =
            !is_ordinary && name.contains(char::is_alphabetic) && !is_common_word(name);
        let place = self.secrets.partition_point(|secret| secret.name.len() >= name.len());
        self.secrets.insert(
            place,
            Secret {
                name: name.into(),
                placeholder: placeholder.into(),
                is_ordinary,
                is_distinctive,
            },
        );
    }

    /// Each part of `ada@corp.example`, `CORP\ada` or `Ada Lovelace` also turns up alone.
    fn add_account(&mut self, account: &str, placeholder: &str) {
        self.add(account, placeholder);
        for part in account.split(['@', '\\', ' ']).filter(|part| part.len() > 1).take(4) {
            self.add(part, placeholder);
        }
    }

    pub fn placeholder_for(&mut self, user: &str) -> String {
        let is_known =
            |secret: &&Secret| secret.placeholder != HOST && folded(&secret.name) == folded(user);
        if let Some(secret) = self.secrets.iter().find(is_known) {
            return secret.placeholder.clone();
        }
        let index = self.users.insert_full(folded(user)).0;
        let placeholder = format!("user-{}", index + 1);
        if index < MOST_USERS_SOUGHT {
            self.add_account(user, &placeholder);
        }
        placeholder
    }

    /// Every name that is sought in text, folded.
    pub fn sought(&self) -> impl Iterator<Item = String> {
        self.secrets.iter().map(|secret| folded(&secret.name))
    }

    pub fn learn_from_homes(&mut self, text: &str) {
        for name in paths::home_names(text) {
            self.placeholder_for(&text[name]);
        }
    }

    /// For the fields that hold nothing but a name.
    pub fn hide_in(&mut self, host: &mut Host) {
        host.name = host.name.as_ref().map(|_| HOST.into());
        host.user = host.user.as_ref().map(|_| USER.into());
        host.sudo_user = host.sudo_user.as_ref().map(|user| self.placeholder_for(user));
    }

    pub fn find_homes(&mut self, spans: &mut Spans) {
        let text = spans.text;
        if !text.contains(['/', '\\']) {
            return;
        }
        if let Some(home) = &self.home {
            let folded = folded(text);
            for (start, _) in folded.match_indices(home.as_str()) {
                let (before, after) = (&folded[..start], &folded[start + home.len()..]);
                // `-L/home/ada` is a path too, but `/mnt/root` is not root's home.
                let is_start = is_path_start(&text[..start])
                    || home.rfind('/') > Some(0) && !before.ends_with('/');
                if is_start && is_word_end(after) && !continues_word(after) {
                    let parent = if home.starts_with('/') { "/home/" } else { r"C:\Users\" };
                    spans.replace(start..start + home.len(), format!("{parent}{USER}"));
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

    pub fn find_names(&self, spans: &mut Spans) {
        self.find(spans, |_| true);
    }

    pub fn find_distinctive_names(&self, spans: &mut Spans) {
        self.find(spans, |secret| secret.is_distinctive);
    }

    fn find(&self, spans: &mut Spans, is_wanted: fn(&&Secret) -> bool) {
        let (text, folded_text) = (spans.text, folded(spans.text));
        self.keep_system_paths(spans, &folded_text);
        for secret in self.secrets.iter().filter(is_wanted) {
            for (start, name) in folded_text.match_indices(&folded(&secret.name)) {
                let range = start..start + name.len();
                if secret.stands_at(&text[..start], &text[range.clone()], &text[range.end..]) {
                    spans.replace(range, &secret.placeholder);
                }
            }
        }
    }

    fn keep_system_paths(&self, spans: &mut Spans, folded: &str) {
        let mut next = 0;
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

impl Secret {
    fn stands_at(&self, before: &str, found: &str, after: &str) -> bool {
        let is_digit = |c: char| c.is_ascii_digit();
        if !self.is_ordinary && !found.starts_with(is_digit) {
            // People number their folders, as in `ada2024`. But `node12` is another host than `node1`.
            let after =
                if found.ends_with(is_digit) { after } else { after.trim_start_matches(is_digit) };
            let starts_word =
                is_word_start(before) || is_word_start(before.trim_end_matches(is_digit));
            return starts_word && is_word_end(after);
        }
        if !is_word_start(before) || !is_word_end(after) {
            return false;
        }
        if before.ends_with('@') || after.starts_with('@') {
            return !continues_word(after);
        }
        let joint = before.strip_suffix(['-', '_', '.']);
        let stands_alone = joint.is_none_or(is_word_start) && !continues_word(after);
        let is_in_path = before.ends_with(['/', '\\']) || after.starts_with(['/', '\\']);
        let belongs_there =
            if is_in_path { PARTS_OF_PATHS.contains(&found) } else { found.len() == 1 };
        stands_alone && found == self.name && !belongs_there
    }
}

/// Whether a word goes on past a dash or a dot, as `nvidia` does in `nvidia-smi`.
fn continues_word(after: &str) -> bool {
    after.strip_prefix(['-', '_', '.']).is_some_and(|rest| !is_word_end(rest))
}

/// A service's home may be `/`, `/tmp` or `/usr/sbin`, and other paths start so too.
fn is_personal(home: &str, user: &str) -> bool {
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
