//! Keys, which are the names by which a command line refers to a device's values.
//!
//! Conditions and `--fields` both use keys. A key may name a parameter that the driver reports, a
//! value that clprobe derives, an ability, an extension or a fact about the machine. [`Key`] covers
//! all of these, and this file parses a key, looks up its value, and suggests corrections.
//!
//! An *ability* is clprobe's own yes or no for an optional part of OpenCL, such as pipes. It has
//! the same meaning on every device, although each version of OpenCL reports it in another way.

use super::host_key::{HOST_KEYS, HostKey};
use crate::ability::Ability;
use crate::catalog::glossary;
use crate::catalog::glossary::Word;
use crate::catalog::params::*;
use crate::catalog::types::EnqueueCapabilities;
use crate::catalog::{Element, Param, Scope, Type};
use crate::report::{Device, Entry, Kind, Lookup, Set, Value, json_name};
use crate::text::{closest, did_you_mean, normalise_name};

/// The keys that clprobe works out and no driver gives, each with the help text that users see.
#[rustfmt::skip]
pub const DERIVED_KEYS: [(&str, &str); 12] = [
    ("id", "The device's P:D: its platform's index, and its own index in that platform."),
    ("display_name", "The device's name, trimmed. For AMD it is the board's name in place of the chip's."),
    ("platform_name", "The name of the device's platform, trimmed."),
    ("kind", "One of gpu, cpu, accelerator, custom and software. An emulator is software, whatever type it claims."),
    ("opencl_version", "The device's OpenCL version alone, such as 3.0."),
    ("pci_address", "Where the device sits on the PCI bus, such as 0000:01:00.0, from whichever vendor's query has it."),
    ("usable", "False when the report shows that an application cannot use the device: it is not available, the loader does not list it, it could not be reached, or it failed its kernel."),
    ("same_as", "Present when this device is a duplicate, because another platform lists the same hardware. It holds the P:D of the device to prefer."),
    ("best", "True for the one usable device that a program would usually want: a GPU with its own memory, then one without, one behind a translation layer, an accelerator, a CPU and an emulator. Among equals it is the one with more memory. It is no measurement of speed."),
    ("maker", "Who made the hardware, such as amd, intel or nvidia, whatever the driver calls its vendor. Absent if unknown."),
    ("platform.index", "The platform's place in the list, which is the P of P:D."),
    ("platform.via", "Either loader, for a platform that applications get, or direct, for one that was found only by loading its driver alone."),
];

/// The parameter that each derived key mainly comes from. If the key has no value, that parameter's
/// answer shows whether the value is unknown or does not apply.
const DERIVED_FROM: [(&str, &Param); 5] = [
    ("display_name", NAME.param),
    ("kind", TYPE.param),
    ("opencl_version", VERSION.param),
    ("pci_address", PCI_BUS_INFO_KHR.param),
    ("maker", VENDOR.param),
];

/// Short names for parameters, which match the columns of `--summary`.
const ALIASES: [(&str, &Param); 2] =
    [("memory", GLOBAL_MEM_SIZE.param), ("units", MAX_COMPUTE_UNITS.param)];

/// The prefixes of the names of extensions and OpenCL C features.
const FEATURE_PREFIXES: [&str; 3] = ["cl_", "cles_", "__opencl_c_"];
/// The prefixes of parameters' C names. An unknown name with such a prefix is a misspelt parameter,
/// and not an extension.
const C_NAME_PREFIXES: [&str; 3] = ["cl_device_", "cl_platform_", "cl_driver_"];

/// The name of one value of a device, its platform or its machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    /// One of [`DERIVED_KEYS`].
    Derived(&'static str),
    Ability(Ability),
    /// Whether the device is of this kind.
    IsKind(Kind),
    /// Whether the device has this extension or OpenCL C feature. The name need not be known to
    /// clprobe, since a driver may be newer.
    Feature(&'static str),
    Param(Scope, &'static Param),
    Host(&'static HostKey),
}

impl Key {
    /// Parses a JSON key, a C name, a label or an extension's name, ignoring case. A platform's
    /// keys start with `platform.`, and the machine's start with `host.`.
    ///
    /// An error is a message for the user, which may suggest a correction.
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::named(text)
            .ok_or_else(|| unknown_message(text, suggestions(text).next().map(Self::name)))
    }

    /// Like [`Self::parse`], but returns `None` for an unknown name.
    pub fn named(text: &str) -> Option<Self> {
        let name = normalise_name(text);
        let in_scope =
            |scope: Scope, name| scope.by_any_name(name).map(|param| Self::Param(scope, param));
        let by_name = if let Some(platform_key) = name.strip_prefix("platform.") {
            in_scope(Scope::Platform, platform_key)
        } else if name.starts_with("cl_platform_") {
            in_scope(Scope::Platform, &name)
        } else if name.starts_with("host.") {
            HostKey::named(&name).map(Self::Host)
        } else {
            in_scope(Scope::Device, &name)
        };
        if by_name.is_some() {
            return by_name;
        }
        if let Some((_, param)) = ALIASES.iter().find(|(alias, _)| *alias == name) {
            return Some(Self::Param(Scope::Device, param));
        }
        if let Some(key) = Self::derived().find(|key| key.name() == name) {
            return Some(key);
        }
        let has_label = |key: &Self| normalise_name(&key.label()) == name;
        if let Some(key) = Self::derived().chain(Self::params()).find(has_label) {
            return Some(key);
        }
        let has_prefix =
            |prefixes: [&str; 3]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        if has_prefix(FEATURE_PREFIXES) && !has_prefix(C_NAME_PREFIXES) {
            // Leaking is harmless, since keys come from the command line and are in use until the
            // program ends.
            return Some(Self::Feature(name.leak()));
        }
        None
    }

    /// The keys that clprobe works out and no driver gives. An ability is left out if a parameter
    /// has the same key.
    pub fn derived() -> impl Iterator<Item = Self> {
        let plain = DERIVED_KEYS.into_iter().map(|(key, _)| Self::Derived(key));
        let is_no_param = |ability: &Ability| Scope::Device.by_key(ability.key()).is_none();
        let abilities = Ability::ALL.iter().copied().filter(is_no_param);
        plain.chain(abilities.map(Self::Ability)).chain(Kind::ALL.map(Self::IsKind))
    }

    /// The keys of all parameters, with the device's before the platform's.
    pub fn params() -> impl Iterator<Item = Self> {
        let scopes = [Scope::Device, Scope::Platform].into_iter();
        scopes.flat_map(|scope| scope.params().map(move |param| Self::Param(scope, param)))
    }

    /// Every key that can be listed. Extensions and single environment variables are open-ended, so
    /// they are not included.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::derived().chain(Self::params()).chain(HOST_KEYS.iter().map(Self::Host))
    }

    pub fn param(self) -> Option<&'static Param> {
        match self {
            Self::Param(_, param) => Some(param),
            _ => None,
        }
    }

    pub(crate) fn is_boolean(self) -> bool {
        match self {
            Self::Derived(key) => ["usable", "best"].contains(&key),
            Self::Ability(_) | Self::IsKind(_) | Self::Feature(_) => true,
            Self::Param(_, param) => matches!(param.ty, Type::One(Element::Bool)),
            Self::Host(key) => key.json_type == "boolean",
        }
    }

    /// The key's canonical spelling on the command line.
    pub fn name(self) -> String {
        match self {
            Self::Derived(key) | Self::Feature(key) => key.into(),
            Self::Ability(ability) => ability.key().into(),
            Self::IsKind(kind) => json_name(kind),
            Self::Host(key) => key.name.clone(),
            Self::Param(Scope::Platform, param) => format!("platform.{}", param.key),
            Self::Param(Scope::Device, param) => param.key.into(),
        }
    }

    /// The key's heading on the screen.
    pub fn label(self) -> String {
        match self {
            Self::Param(Scope::Platform, param) if param == PLATFORM_NAME.param => {
                "Platform".into()
            }
            Self::Param(_, param) => param.label.into(),
            Self::Ability(ability) => ability.row().label.into(),
            Self::Derived("display_name") => "Device".into(),
            Self::Derived("id") => "P:D".into(),
            Self::Derived("kind") => "Kind".into(),
            Self::Derived("opencl_version") => "OpenCL".into(),
            _ => self.name(),
        }
    }

    /// Returns the key's value for this device, or the reason why there is none.
    pub fn lookup(self, entry: Entry<'_>) -> Lookup<'_, Value> {
        let yes_or_no = |answer: Option<bool>| {
            answer.map(Value::Bool).map_or(Lookup::NotRecorded, Lookup::Value)
        };
        let derived = match self {
            Self::Ability(ability) => return yes_or_no(entry.device.has_ability(ability)),
            Self::IsKind(kind) => return yes_or_no(entry.device.kind.map(|actual| actual == kind)),
            Self::Feature(name) => return yes_or_no(has_feature(entry.device, name)),
            Self::Param(scope, param) => {
                let answers = match scope {
                    Scope::Platform => &entry.platform.answers,
                    Scope::Device => &entry.device.answers,
                };
                return match answers.lookup(param) {
                    Lookup::NotApplicable => infer_without_query(param, entry.device),
                    found => found.and_then(|value| Some(value.clone())),
                };
            }
            // A report that was imported from clinfo's output has no facts about the machine.
            Self::Host(_) if entry.report.imported.is_some() => {
                return Lookup::NotRecorded;
            }
            Self::Host(key) => key.value_in(&entry.report.host),
            Self::Derived("platform.index") => Some(Value::Platform(entry.platform.index)),
            Self::Derived("platform.via") => Some(Value::Name(json_name(entry.platform.via))),
            Self::Derived(key) => entry.device.derived(key),
        };
        if let Some(value) = derived {
            return Lookup::Value(value);
        }
        let source = DERIVED_FROM.iter().find(|(key, _)| self == Self::Derived(key));
        match source.map(|(_, param)| entry.device.answers.lookup(param)) {
            Some(Lookup::Failed(failure)) => Lookup::Failed(failure),
            Some(Lookup::NotRecorded) => Lookup::NotRecorded,
            _ => Lookup::NotApplicable,
        }
    }
}

/// Infers the value of a parameter that the device's OpenCL version has no query for.
///
/// For example, an OpenCL 2.x device can have pipes, but `pipe_support` was added only in 3.0. A
/// condition on that parameter should still hold for the device.
fn infer_without_query(param: &Param, device: &Device) -> Lookup<'static, Value> {
    let ability = Ability::ALL.iter().find(|ability| ability.row().claim.param == param);
    let has_it = ability.is_some_and(|&ability| device.has_ability(ability) == Some(true));
    if has_it && matches!(param.ty, Type::One(Element::Bool)) {
        Lookup::Value(Value::Bool(true))
    } else if has_it && param == DEVICE_ENQUEUE_CAPABILITIES.param {
        let supported = EnqueueCapabilities::SUPPORTED.bits();
        Lookup::Value(Value::flags(EnqueueCapabilities::NAMES, supported))
    } else if param == PREFERRED_WORK_GROUP_SIZE_MULTIPLE.param {
        // Every device has this value. Before OpenCL 3.0, it could only be asked of a compiled
        // kernel, which is what clinfo does.
        let multiple = device.kernel.as_ref().and_then(|run| run.work_group_multiple);
        multiple
            .map_or(Lookup::NotRecorded, |multiple| Lookup::Value(Value::Number(multiple.into())))
    } else {
        Lookup::NotApplicable
    }
}

/// Returns the device's list that would contain `feature`: its OpenCL C features, or its
/// extensions. Returns `None` if that list is not known.
pub(crate) fn feature_list<'a>(device: &'a Device, feature: &str) -> Option<Set<'a>> {
    let query = if feature.starts_with("__") { OPENCL_C_FEATURES } else { EXTENSIONS };
    match device.lookup(query) {
        Lookup::Value(list) => Some(list),
        // Before OpenCL 3.0 a device lists no feature.
        Lookup::NotApplicable => Some(Set::default()),
        Lookup::Failed(_) | Lookup::NotRecorded => None,
    }
}

/// Whether the device lists this extension or OpenCL C feature, ignoring case. Returns `None` if
/// the list is not known.
pub(crate) fn has_feature(device: &Device, name: &str) -> Option<bool> {
    Some(feature_list(device, name)?.names().any(|listed| listed.trim().eq_ignore_ascii_case(name)))
}

/// The keys that the user may have meant by `typed`, with the likeliest first. `typed` may be an
/// everyday word from the glossary, such as `vram`, or a misspelling.
///
/// A word without an underscore never leads to an extension or an OpenCL C feature, because those
/// match fewer devices than the user means. `__opencl_c_images` would exclude every GPU before
/// OpenCL 3.0, and `cl_ext_float_atomics` would exclude most GPUs that have atomics.
pub(crate) fn suggestions(typed: &str) -> impl Iterator<Item = Key> {
    let names: Vec<String> = match Word::named(typed) {
        Some(word) => word.see.iter().map(|&name| name.to_owned()).collect(),
        None => {
            let keys = Key::all().map(Key::name).chain(ALIASES.map(|(alias, _)| alias.into()));
            let key = closest(typed.to_lowercase().trim_start_matches("cl_device_"), keys);
            let extensions = glossary::extensions().map(|(name, _)| name.to_owned());
            key.into_iter().chain(closest(typed, extensions)).collect()
        }
    };
    let is_plain_word = !typed.contains('_');
    let keys = names.into_iter().filter_map(|name| Key::named(&name));
    keys.filter(move |key| !(is_plain_word && matches!(key, Key::Feature(_))))
}

/// The error message for a name that is not a key.
pub fn unknown_message(typed: &str, suggestion: Option<String>) -> String {
    format!("there is no key or extension `{typed}`{}", did_you_mean(suggestion))
}
