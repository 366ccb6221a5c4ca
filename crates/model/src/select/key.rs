//! The names by which a command line reaches a device's values.

use super::host_key::{HOST_KEYS, HostKey};
use crate::ability::Ability;
use crate::catalog::glossary;
use crate::catalog::glossary::Word;
use crate::catalog::params::*;
use crate::catalog::types::EnqueueCapabilities;
use crate::catalog::{Element, Param, Scope, Type};
use crate::report::{Device, Entry, Kind, Lookup, Set, Value, json_name};
use crate::text::{closest, did_you_mean, fold};

/// The keys that clprobe works out and no driver gives, each with its meaning.
#[rustfmt::skip]
pub const DERIVED_KEYS: [(&str, &str); 12] = [
    ("id", "The device's P:D: its platform's index, and its own index in that platform."),
    ("display_name", "The device's name, trimmed. For AMD it is the board's name in place of the chip's."),
    ("platform_name", "The name of the device's platform, trimmed."),
    ("kind", "One of gpu, cpu, accelerator, custom and software. An emulator is software, whatever type it claims."),
    ("opencl_version", "The device's OpenCL version alone, such as 3.0."),
    ("pci_address", "Where the device sits on the PCI bus, such as 0000:01:00.0, from whichever vendor's query has it."),
    ("usable", "False when the report shows that an application cannot use the device: it is not available, the loader does not list it, it could not be reached, or it failed its kernel."),
    ("same_as", "Present when this is a second view of hardware that another platform also lists. It holds the P:D of the view to prefer."),
    ("best", "True for the one usable device that a program would usually want: a GPU with its own memory, then one without, one behind a translation layer, an accelerator, a CPU and an emulator. Among equals it is the one with more memory. It is no measurement of speed."),
    ("maker", "Who made the hardware, such as amd, intel or nvidia, whatever the driver calls its vendor. Absent if unknown."),
    ("platform.index", "The platform's place in the list, which is the P of P:D."),
    ("platform.via", "Either loader, for a platform that applications get, or direct, for one that was found only by loading its driver alone."),
];

/// The query whose failure leaves a derived key unknown, as opposed to absent.
const DERIVED_FROM: [(&str, &Param); 5] = [
    ("display_name", NAME.param),
    ("kind", TYPE.param),
    ("opencl_version", VERSION.param),
    ("pci_address", PCI_BUS_INFO_KHR.param),
    ("maker", VENDOR.param),
];

/// The short names of the summary's columns.
const ALIASES: [(&str, &Param); 2] =
    [("memory", GLOBAL_MEM_SIZE.param), ("units", MAX_COMPUTE_UNITS.param)];

const FEATURE_PREFIXES: [&str; 3] = ["cl_", "cles_", "__opencl_c_"];
const C_NAME_PREFIXES: [&str; 3] = ["cl_device_", "cl_platform_", "cl_driver_"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Derived(&'static str),
    Ability(Ability),
    /// Whether the device is of this kind.
    Is(Kind),
    /// Whether it has this extension or OpenCL C feature, which may be newer than we are.
    Feature(&'static str),
    Param(Scope, &'static Param),
    Host(&'static HostKey),
}

impl Key {
    /// Takes a key, a C name, a label or an extension, in any case. The platform's keys start with
    /// `platform.`, and the machine's with `host.`.
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::named(text).ok_or_else(|| unknown(text, suggestions(text).next().map(Self::name)))
    }

    pub fn named(text: &str) -> Option<Self> {
        let name = fold(text);
        let in_scope =
            |scope: Scope, name| scope.by_any_name(name).map(|it| Self::Param(scope, it));
        let by_name = match name.strip_prefix("platform.") {
            Some(platform_key) => in_scope(Scope::Platform, platform_key),
            None if name.starts_with("cl_platform_") => in_scope(Scope::Platform, &name),
            None if name.starts_with("host.") => HostKey::named(&name).map(Self::Host),
            None => in_scope(Scope::Device, &name),
        };
        let starts_with = |prefixes: [&str; 3]| prefixes.iter().any(|it| name.starts_with(it));
        let is_feature = starts_with(FEATURE_PREFIXES) && !starts_with(C_NAME_PREFIXES);
        let alias = ALIASES.iter().find(|(alias, _)| *alias == name);
        by_name
            .or(alias.map(|(_, param)| Self::Param(Scope::Device, param)))
            .or_else(|| Self::derived().find(|key| key.name() == name))
            .or_else(|| {
                Self::derived().chain(Self::params()).find(|key| fold(&key.label()) == name)
            })
            // Keys come from the command line, and are in use until the program ends.
            .or_else(|| is_feature.then(|| Self::Feature(name.leak())))
    }

    /// Those that clprobe works out, and no driver gives.
    pub fn derived() -> impl Iterator<Item = Self> {
        let plain = DERIVED_KEYS.into_iter().map(|(key, _)| Self::Derived(key));
        let is_no_param = |ability: &Ability| Scope::Device.by_key(ability.key()).is_none();
        let abilities = Ability::ALL.iter().copied().filter(is_no_param);
        plain.chain(abilities.map(Self::Ability)).chain(Kind::ALL.map(Self::Is))
    }

    pub fn params() -> impl Iterator<Item = Self> {
        let scopes = [Scope::Device, Scope::Platform].into_iter();
        scopes.flat_map(|scope| scope.params().map(move |param| Self::Param(scope, param)))
    }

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
            Self::Ability(_) | Self::Is(_) | Self::Feature(_) => true,
            Self::Param(_, param) => matches!(param.ty, Type::One(Element::Bool)),
            Self::Host(key) => key.json_type == "boolean",
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Derived(key) | Self::Feature(key) => key.into(),
            Self::Ability(ability) => ability.key().into(),
            Self::Is(kind) => json_name(kind),
            Self::Host(key) => key.name.clone(),
            Self::Param(Scope::Platform, param) => format!("platform.{}", param.key),
            Self::Param(Scope::Device, param) => param.key.into(),
        }
    }

    /// What it is called on the screen.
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

    pub fn lookup(self, entry: Entry<'_>) -> Lookup<'_, Value> {
        let yes_or_no = |answer: Option<bool>| {
            answer.map(Value::Bool).map_or(Lookup::NotRecorded, Lookup::Value)
        };
        let derived = match self {
            Self::Ability(ability) => return yes_or_no(entry.device.has_ability(ability)),
            Self::Is(kind) => return yes_or_no(entry.device.kind.map(|it| it == kind)),
            Self::Feature(name) => return yes_or_no(has_feature(entry.device, name)),
            Self::Param(scope, param) => {
                let answers = match scope {
                    Scope::Platform => &entry.platform.answers,
                    Scope::Device => &entry.device.answers,
                };
                return match answers.lookup(param) {
                    Lookup::NotApplicable => without_query(param, entry.device),
                    found => found.and_then(|value| Some(value.clone())),
                };
            }
            // clinfo's output says nothing of the machine.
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

/// What a device has where its OpenCL version has no query for it.
fn without_query(param: &Param, device: &Device) -> Lookup<'static, Value> {
    let ability = Ability::ALL.iter().find(|ability| ability.row().claim.param == param);
    let has_it = ability.is_some_and(|&ability| device.has_ability(ability) == Some(true));
    if has_it && matches!(param.ty, Type::One(Element::Bool)) {
        Lookup::Value(Value::Bool(true))
    } else if has_it && param == DEVICE_ENQUEUE_CAPABILITIES.param {
        let supported = EnqueueCapabilities::SUPPORTED.bits();
        Lookup::Value(Value::flags(EnqueueCapabilities::NAMES, supported))
    } else if param == PREFERRED_WORK_GROUP_SIZE_MULTIPLE.param {
        // Every device has one. Before OpenCL 3.0 only a kernel could be asked, as clinfo does.
        let multiple = device.kernel.as_ref().and_then(|run| run.work_group_multiple);
        multiple.map_or(Lookup::NotRecorded, |it| Lookup::Value(Value::Number(it.into())))
    } else {
        Lookup::NotApplicable
    }
}

/// The list that would name this extension or OpenCL C feature. `None` if that is not known.
pub(crate) fn list_for<'a>(device: &'a Device, feature: &str) -> Option<Set<'a>> {
    let query = if feature.starts_with("__") { OPENCL_C_FEATURES } else { EXTENSIONS };
    match device.lookup(query) {
        Lookup::Value(list) => Some(list),
        // Before OpenCL 3.0 a device lists no feature.
        Lookup::NotApplicable => Some(Set::default()),
        Lookup::Failed(_) | Lookup::NotRecorded => None,
    }
}

pub(crate) fn has_feature(device: &Device, name: &str) -> Option<bool> {
    Some(list_for(device, name)?.names().any(|listed| listed.trim().eq_ignore_ascii_case(name)))
}

/// The keys that `typed` may mean, likeliest first: by an everyday word such as `vram`, or misspelt.
///
/// A plain word never leads to an extension or an OpenCL C feature, which mean less than the word:
/// `__opencl_c_images` would pass over every GPU before OpenCL 3.0, and `cl_ext_float_atomics` over
/// most that have atomics.
pub(crate) fn suggestions(typed: &str) -> impl Iterator<Item = Key> {
    let names = match Word::named(typed) {
        Some(word) => Vec::from_iter(word.see.iter().map(|&it| it.to_owned())),
        None => {
            let keys = Key::all().map(Key::name).chain(ALIASES.map(|(alias, _)| alias.into()));
            let key = closest(typed.to_lowercase().trim_start_matches("cl_device_"), keys);
            let extensions = glossary::extensions().map(|(name, _)| name.to_owned());
            Vec::from_iter(key.into_iter().chain(closest(typed, extensions)))
        }
    };
    let is_plain_word = !typed.contains('_');
    let keys = names.into_iter().filter_map(|name| Key::named(&name));
    keys.filter(move |key| !(is_plain_word && matches!(key, Key::Feature(_))))
}

pub fn unknown(typed: &str, suggestion: Option<String>) -> String {
    format!("there is no key or extension `{typed}`{}", did_you_mean(suggestion))
}
