//! Commands that are right for the report's system, and safe to paste whatever the report holds.
//!
//! A report may come from a stranger. Quoting keeps its text from being run, but a quoted path can
//! still name `/etc/passwd`. So a command that changes something is built only from names of the
//! form that it is meant for, and is `None` otherwise.

use clprobe_model::report::{Driver, Host, Os};
use clprobe_model::{known, text};

const VENDORS_KEYS: [&str; 2] =
    [r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors", r"HKLM\SOFTWARE\WOW6432Node\Khronos\OpenCL\Vendors"];

/// `sh`, or PowerShell for a report from Windows.
#[derive(Clone, Copy)]
pub struct Shell<'a>(pub &'a Host);

fn is_registration_file(path: &str) -> bool {
    (path.ends_with(".icd") || path.ends_with(".lay")) && !path.split('/').any(|part| part == "..")
}

fn is_library(name: &str) -> bool {
    let name = text::file_name(name).to_lowercase();
    name.contains(".so.") || [".so", ".dll", ".dylib"].iter().any(|ending| name.ends_with(ending))
}

fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Shell<'_> {
    pub fn is_windows(self) -> bool {
        self.0.os == Some(Os::Windows)
    }

    pub fn quote(self, text: &str) -> String {
        if self.is_windows() {
            // PowerShell takes the typographic single quotes as quotes too.
            let doubled = text::replace_chars(text, |c| "'‘’‚‛".contains(c), |c| format!("{c}{c}"));
            return format!("'{doubled}'");
        }
        let plain = !text.is_empty()
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+:,".contains(c));
        if plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
    }

    /// Quoted, and never mistaken for an option.
    pub fn path(self, path: &str) -> String {
        if path.starts_with('-') { self.quote(&format!("./{path}")) } else { self.quote(path) }
    }

    pub fn as_root(self, command: &str) -> String {
        let needs_sudo =
            self.0.privileged != Some(true) && matches!(self.0.os, Some(Os::Linux | Os::Freebsd));
        if needs_sudo { format!("sudo {command}") } else { command.into() }
    }

    /// `name` is one from our own tables, never any other from the report.
    pub fn set(self, name: &str, value: &str) -> String {
        if self.is_windows() {
            return format!("$env:{name} = {}", self.quote(value));
        }
        format!("export {name}={}", self.quote(value))
    }

    pub fn unset(self, name: &str) -> Option<String> {
        if !is_variable_name(name) {
            return None;
        }
        Some(if self.is_windows() {
            format!("Remove-Item Env:{name}")
        } else {
            format!("unset {name}")
        })
    }

    pub fn edit_library_path(self, first: Option<&str>, without: &[String]) -> Option<String> {
        let name = self.0.library_path();
        if self.is_windows() {
            let folders = text::join(without.iter().map(|folder| self.quote(folder)), ", ");
            return first.is_none().then(|| format!(
                "$env:PATH = ($env:PATH -split ';' | Where-Object {{ $_ -notin {folders} }}) -join ';'"
            ));
        }
        let entries = self.0.variable(name).unwrap_or_default().split(':');
        let kept =
            entries.filter(|entry| !entry.is_empty() && without.iter().all(|it| it != entry));
        match text::join(first.into_iter().chain(kept), ":") {
            rest if rest.is_empty() => self.unset(name),
            rest => Some(self.set(name, &rest)),
        }
    }

    /// A shell with a new `HOME` would be of little use, so that gets no command.
    pub fn new_folder(self, name: &str, place: Option<&str>) -> Option<String> {
        let place = place.map(|folder| format!(" -p {}", self.path(folder))).unwrap_or_default();
        let is_known =
            ["TMPDIR", "XDG_CACHE_HOME"].contains(&name) || known::is_drivers_setting(name);
        is_known.then(|| format!("export {name}=\"$(mktemp -d{place})\""))
    }

    /// A conda environment belongs to its user, and root's files there would be in the way.
    fn as_owner_of(self, path: &str, command: &str) -> String {
        let is_the_systems =
            ["/etc/", "/opt/", "/run/", "/usr/"].iter().any(|start| path.starts_with(start));
        if is_the_systems { self.as_root(command) } else { command.into() }
    }

    pub fn write_icd_file(self, file: &str, library: &str) -> Option<String> {
        if self.is_windows() || !is_registration_file(file) || !is_library(library) {
            return None;
        }
        let write = self.as_owner_of(file, &format!("tee {}", self.path(file)));
        Some(format!("printf '%s\\n' {} | {write}", self.quote(library)))
    }

    pub fn register(self, folder: &str, name: &str, library: &str) -> Option<String> {
        let write = self.write_icd_file(&format!("{folder}/{name}"), library)?;
        Some(format!(
            "{} && {write}",
            self.as_owner_of(folder, &format!("mkdir -p {}", self.path(folder)))
        ))
    }

    /// Puts a link to the system's loader in the place of a program's own, which is kept.
    pub fn replace_loader(self, own: &str, system: &str) -> Option<String> {
        let is_loader =
            |path| text::file_name(path).to_lowercase().contains("opencl") && is_library(path);
        let (kept, own_path) = (self.path(&format!("{own}.off")), self.path(own));
        // Windows turns to the system's by itself.
        let steps = match self.is_windows() {
            true => vec![format!("Move-Item -LiteralPath {own_path} {kept}")],
            false => vec![
                format!("mv {own_path} {kept}"),
                format!("ln -s {} {own_path}", self.path(system)),
            ],
        };
        let steps = steps.iter().map(|step| self.as_owner_of(own, step));
        (is_loader(own) && is_loader(system)).then(|| text::join(steps, " && "))
    }

    /// Has programs load these of the system's libraries first.
    pub fn preload(self, libraries: &str) -> Option<String> {
        let is_the_systems = |library: &str| {
            ["/usr/lib", "/lib"].iter().any(|folder| library.starts_with(folder))
                && is_library(library)
                && !library.contains(' ')
                && !library.contains("..")
        };
        libraries.split(':').all(is_the_systems).then(|| self.set("LD_PRELOAD", libraries))
    }

    /// Renames an `.icd` or `.lay` file so that loaders pass over it. Nothing is lost.
    pub fn set_aside(self, file: &str) -> Option<String> {
        if self.is_windows() || !is_registration_file(file) {
            return None;
        }
        Some(self.as_owner_of(
            file,
            &format!("mv {} {}", self.path(file), self.path(&format!("{file}.off"))),
        ))
    }

    pub fn make_readable(self, file: &str) -> Option<String> {
        is_registration_file(file).then(|| self.as_root(&format!("chmod a+r {}", self.path(file))))
    }

    pub fn disable_vendor(self, driver: &Driver) -> Option<String> {
        self.edit_vendor("add", &driver.source, &driver.library, "/t REG_DWORD /d 1 /f")
    }

    /// Enables a driver in one of Windows's `Vendors` keys, or in this program's own.
    pub fn enable_vendor(self, key: Option<&str>, library: &str) -> Option<String> {
        let own_key = VENDORS_KEYS[usize::from(self.0.arch.as_deref() == Some("x86"))];
        self.edit_vendor("add", key.unwrap_or(own_key), library, "/t REG_DWORD /d 0 /f")
    }

    pub fn delete_vendor(self, driver: &Driver) -> Option<String> {
        self.edit_vendor("delete", &driver.source, &driver.library, "/f")
    }

    fn edit_vendor(self, verb: &str, key: &str, library: &str, options: &str) -> Option<String> {
        // PowerShell passes a double quote on to a program unescaped, which would end the argument.
        if !self.is_windows()
            || !VENDORS_KEYS.contains(&key)
            || !is_library(library)
            || library.contains('"')
        {
            return None;
        }
        Some(format!("reg {verb} {} /v {} {options}", self.quote(key), self.quote(library)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on(os: Os) -> Host {
        Host { os: Some(os), ..Host::default() }
    }

    #[test]
    fn foreign_text_stays_one_word() {
        assert_eq!(Shell(&on(Os::Linux)).quote("a'; $(b)"), r"'a'\''; $(b)'");
        assert_eq!(Shell(&on(Os::Linux)).path("-rf"), "./-rf");
        assert_eq!(Shell(&on(Os::Windows)).quote("a'’ $(b)"), "'a''’’ $(b)'");
    }

    #[test]
    fn a_command_takes_only_names_of_the_expected_form() {
        let (linux, windows) = (on(Os::Linux), on(Os::Windows));
        assert_eq!(Shell(&linux).set_aside("/etc/passwd"), None);
        assert_eq!(Shell(&linux).write_icd_file("/etc/a.icd", "root::0:0"), None);
        assert_eq!(Shell(&linux).unset("A; reboot"), None);
        assert_eq!(Shell(&windows).enable_vendor(Some(r"HKLM\SYSTEM"), "a.dll"), None);
    }
}
