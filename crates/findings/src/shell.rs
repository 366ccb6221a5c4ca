//! Builds shell commands that suit the report's system, and are safe to paste whatever the report
//! holds.
//!
//! A report may come from a stranger. Quoting keeps its text from being run, but a quoted path can
//! still name `/etc/passwd`. So a command that changes something is built only from names of the
//! form that it is meant for, and is `None` otherwise.
//!
//! Many commands edit a *registration*, which tells the OpenCL loader about a driver. On Windows
//! that is a registry value under a `Vendors` key. Elsewhere it is an `.icd` file that holds the
//! name of the driver's library. A `.lay` file registers a layer in the same way.

use clprobe_model::report::{Driver, Host, Os};
use clprobe_model::{known, text};

/// The registry keys in which drivers are registered: first the native key, and then the key for
/// 32-bit programs on 64-bit Windows.
const VENDORS_KEYS: [&str; 2] =
    [r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors", r"HKLM\SOFTWARE\WOW6432Node\Khronos\OpenCL\Vendors"];

/// Builds commands for the machine that a report describes: for PowerShell if the report is from
/// Windows, and otherwise for `sh`.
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

    /// Quotes text so that the shell takes it as one literal word.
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

    /// Quotes a path, and keeps it from being mistaken for an option.
    pub fn path(self, path: &str) -> String {
        if path.starts_with('-') { self.quote(&format!("./{path}")) } else { self.quote(path) }
    }

    /// Adds `sudo` on the systems that have it, unless the report was made as root.
    pub fn as_root(self, command: &str) -> String {
        let needs_sudo =
            self.0.privileged != Some(true) && matches!(self.0.os, Some(Os::Linux | Os::Freebsd));
        if needs_sudo { format!("sudo {command}") } else { command.into() }
    }

    /// Sets an environment variable. `name` is not quoted, so it must come from clprobe's own
    /// tables, and never be any other name from the report.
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

    /// Puts the folder `first` at the start of the library search path, and removes the folders in
    /// `without`. On Windows only removal has a command.
    pub fn edit_library_path(self, first: Option<&str>, without: &[String]) -> Option<String> {
        let name = self.0.library_path_variable();
        if self.is_windows() {
            let folders = text::join(without.iter().map(|folder| self.quote(folder)), ", ");
            return first.is_none().then(|| format!(
                "$env:PATH = ($env:PATH -split ';' | Where-Object {{ $_ -notin {folders} }}) -join ';'"
            ));
        }
        let entries = self.0.variable(name).unwrap_or_default().split(':');
        let kept = entries
            .filter(|entry| !entry.is_empty() && without.iter().all(|removed| removed != entry));
        let value = text::join(first.into_iter().chain(kept), ":");
        if value.is_empty() { self.unset(name) } else { Some(self.set(name, &value)) }
    }

    /// Points the variable `name` at a new temporary folder, which is made inside `place` if that
    /// is given. A shell with a new `HOME` would be of little use, so `HOME` gets no command.
    pub fn new_folder(self, name: &str, place: Option<&str>) -> Option<String> {
        let place = place.map(|folder| format!(" -p {}", self.path(folder))).unwrap_or_default();
        let is_known =
            ["TMPDIR", "XDG_CACHE_HOME"].contains(&name) || known::is_drivers_setting(name);
        is_known.then(|| format!("export {name}=\"$(mktemp -d{place})\""))
    }

    /// Runs a command as root only if `path` is in a system folder. A conda environment belongs to
    /// its user, and root's files there would be in the way.
    fn as_owner_of(self, path: &str, command: &str) -> String {
        let is_system_path =
            ["/etc/", "/opt/", "/run/", "/usr/"].iter().any(|start| path.starts_with(start));
        if is_system_path { self.as_root(command) } else { command.into() }
    }

    /// Creates or overwrites an `.icd` file so that it names `library`.
    pub fn write_icd_file(self, file: &str, library: &str) -> Option<String> {
        if self.is_windows() || !is_registration_file(file) || !is_library(library) {
            return None;
        }
        let write = self.as_owner_of(file, &format!("tee {}", self.path(file)));
        Some(format!("printf '%s\\n' {} | {write}", self.quote(library)))
    }

    /// Writes an `.icd` file called `name` in `folder`, and creates the folder if necessary.
    pub fn register(self, folder: &str, name: &str, library: &str) -> Option<String> {
        let write = self.write_icd_file(&format!("{folder}/{name}"), library)?;
        Some(format!(
            "{} && {write}",
            self.as_owner_of(folder, &format!("mkdir -p {}", self.path(folder)))
        ))
    }

    /// Replaces a program's own loader with a link to the system's loader. The old file is kept,
    /// with `.off` added to its name.
    pub fn replace_loader(self, own: &str, system: &str) -> Option<String> {
        let is_loader =
            |path| text::file_name(path).to_lowercase().contains("opencl") && is_library(path);
        let kept = self.path(&format!("{own}.off"));
        let own_path = self.path(own);
        let steps = if self.is_windows() {
            // Windows needs no link, because it falls back to the system's loader by itself.
            vec![format!("Move-Item -LiteralPath {own_path} {kept}")]
        } else {
            vec![format!("mv {own_path} {kept}"), format!("ln -s {} {own_path}", self.path(system))]
        };
        let steps = steps.iter().map(|step| self.as_owner_of(own, step));
        (is_loader(own) && is_loader(system)).then(|| text::join(steps, " && "))
    }

    /// Makes programs load these libraries first. `libraries` is a list separated by colons, and
    /// each entry must be in one of the system's library folders.
    pub fn preload(self, libraries: &str) -> Option<String> {
        let is_system_path = |library: &str| {
            ["/usr/lib", "/lib"].iter().any(|folder| library.starts_with(folder))
                && is_library(library)
                && !library.contains(' ')
                && !library.contains("..")
        };
        libraries.split(':').all(is_system_path).then(|| self.set("LD_PRELOAD", libraries))
    }

    /// Renames an `.icd` or `.lay` file so that loaders ignore it. Renaming it back undoes this.
    pub fn disable_by_renaming(self, file: &str) -> Option<String> {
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

    /// Disables a driver in the Windows registry. The loader skips a value whose data is not 0.
    pub fn disable_vendor(self, driver: &Driver) -> Option<String> {
        self.edit_vendor("add", &driver.source, &driver.library, "/t REG_DWORD /d 1 /f")
    }

    /// Enables a driver in the Windows registry. If `key` is `None`, the command uses the `Vendors`
    /// key that matches the bitness of the clprobe that made the report.
    pub fn enable_vendor(self, key: Option<&str>, library: &str) -> Option<String> {
        let own_key = VENDORS_KEYS[usize::from(self.0.arch.as_deref() == Some("x86"))];
        self.edit_vendor("add", key.unwrap_or(own_key), library, "/t REG_DWORD /d 0 /f")
    }

    pub fn delete_vendor(self, driver: &Driver) -> Option<String> {
        self.edit_vendor("delete", &driver.source, &driver.library, "/f")
    }

    /// Builds a `reg` command for the value called `library`, which must be in a `Vendors` key.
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
    fn untrusted_text_is_quoted_as_one_word() {
        assert_eq!(Shell(&on(Os::Linux)).quote("a'; $(b)"), r"'a'\''; $(b)'");
        assert_eq!(Shell(&on(Os::Linux)).path("-rf"), "./-rf");
        assert_eq!(Shell(&on(Os::Windows)).quote("a'’ $(b)"), "'a''’’ $(b)'");
    }

    #[test]
    fn a_command_takes_only_names_of_the_expected_form() {
        let (linux, windows) = (on(Os::Linux), on(Os::Windows));
        assert_eq!(Shell(&linux).disable_by_renaming("/etc/passwd"), None);
        assert_eq!(Shell(&linux).write_icd_file("/etc/a.icd", "root::0:0"), None);
        assert_eq!(Shell(&linux).unset("A; reboot"), None);
        assert_eq!(Shell(&windows).enable_vendor(Some(r"HKLM\SYSTEM"), "a.dll"), None);
    }
}
