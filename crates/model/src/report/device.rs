//! One OpenCL device, such as a GPU or a CPU.
//!
//! A [`Device`] holds the driver's answers, and also *derived keys*: values such as `kind` and
//! `pci_address` that clprobe works out from the answers. [`Device::derive_keys`] fills in those
//! that depend only on this device. [`verdict::judge`](crate::verdict::judge) fills in `maker`,
//! `usable`, `same_as` and `best`.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::shortcuts::Shortcuts;
use super::{
    Answers, Check, CheckStatus, DeviceId, Failure, ImageFormat, KernelRun, Lookup, Maker,
    PciAddress, Value, json_name, param_schema,
};
use crate::ability::{Abilities, Ability};
use crate::catalog::params::*;
use crate::catalog::types::DeviceType;
use crate::catalog::{Member, OfDevice, Query, Scope, Shape, Version, shape};

/// Substrings of the names of emulated devices, in lower case. Such devices claim to be hardware.
const EMULATORS: [&str; 6] = [
    "llvmpipe",
    "softpipe",
    "swiftshader",
    "oclgrind",
    "microsoft basic render driver",
    "fpga emulation",
];

/// One OpenCL device. A parameter that does not apply to the device is absent.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Device {
    /// The device's number, written `P:D`: the platform's index, and the device's index within that
    /// platform.
    #[schemars(with = "String")]
    pub id: DeviceId,
    /// The device's name, trimmed. For AMD, this is the board's name instead of the chip's.
    pub display_name: Option<String>,
    /// The name of the device's platform, trimmed.
    pub platform_name: Option<String>,
    pub kind: Option<Kind>,
    /// The device's OpenCL version, such as `3.0`.
    pub opencl_version: Option<String>,
    /// The device's PCI address, such as `0000:01:00.0`, from whichever vendor's query gives it.
    #[schemars(with = "Option<String>")]
    pub pci_address: Option<PciAddress>,
    #[serde(flatten)]
    pub abilities: Abilities,
    #[serde(flatten)]
    pub shortcuts: Shortcuts,
    #[serde(flatten, deserialize_with = "Answers::read_device")]
    #[schemars(schema_with = "param_schema::device_answers")]
    pub answers: Answers,
    pub kernel: Option<KernelRun>,
    /// The result of each feature's check, under `--full`.
    pub checks: Option<Vec<Check>>,
    /// The supported 2D image formats, under `--image-formats`. If they could not be listed,
    /// `errors` says why.
    pub image_formats: Option<Vec<ImageFormat>>,
    /// False if an application cannot use the device: it is not available, the loader does not list
    /// it, it could not be reached, or it failed the test kernel.
    pub usable: Option<bool>,
    /// The `P:D` of the device to prefer, if another platform lists the same hardware and is
    /// preferred.
    #[schemars(with = "Option<String>")]
    pub same_as: Option<DeviceId>,
    /// Who made the hardware, in lower case, such as `amd`, `intel` or `nvidia`.
    #[serde(default, deserialize_with = "Maker::read")]
    #[schemars(with = "Option<String>")]
    pub maker: Option<Maker>,
    /// True for the one device that `require --best` prints.
    pub best: Option<bool>,
}

/// What kind of device this is. An emulator is `software`, whatever type it claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
// A comment on a variant would change the shape of the schema.
#[allow(missing_docs)]
pub enum Kind {
    Gpu,
    Cpu,
    Accelerator,
    Custom,
    Software,
}

impl Kind {
    #[doc(hidden)]
    pub const ALL: [Self; 5] =
        [Self::Gpu, Self::Cpu, Self::Accelerator, Self::Custom, Self::Software];

    /// The kind of a device that claims these types. Some devices claim several, and then the first
    /// match in the table below wins.
    #[doc(hidden)]
    pub fn of_type(types: DeviceType) -> Option<Self> {
        let kinds = [
            (DeviceType::GPU, Self::Gpu),
            (DeviceType::ACCELERATOR, Self::Accelerator),
            (DeviceType::CPU, Self::Cpu),
            (DeviceType::CUSTOM, Self::Custom),
        ];
        kinds.into_iter().find(|(bit, _)| types.contains(*bit)).map(|(_, kind)| kind)
    }
}

impl Device {
    pub fn new(id: DeviceId) -> Self {
        Self {
            id,
            display_name: None,
            platform_name: None,
            kind: None,
            shortcuts: Shortcuts::default(),
            opencl_version: None,
            pci_address: None,
            abilities: Abilities::default(),
            answers: Answers::new(Scope::Device),
            kernel: None,
            checks: None,
            image_formats: None,
            usable: None,
            same_as: None,
            maker: None,
            best: None,
        }
    }

    /// Returns the device's answer to `query`, or `None` if there is no value for any reason.
    pub fn get<S: Shape>(&self, query: Query<OfDevice, S>) -> Option<S::Value<'_>> {
        self.answers.get(query)
    }

    /// Like [`Self::get`], but gives the reason if there is no value.
    pub fn lookup<S: Shape>(&self, query: Query<OfDevice, S>) -> Lookup<'_, S::Value<'_>> {
        self.answers.typed(query)
    }

    /// Whether the answer, which is a list or a bitfield, contains `member`. Returns `false` if
    /// there is no answer.
    pub fn has<S>(&self, query: Query<OfDevice, S>, member: impl Member<S>) -> bool {
        self.answers.value(query.param).is_some_and(|value| member.is_in(value))
    }

    /// Whether the device has the ability. Returns `None` if the report does not say.
    pub fn has_ability(&self, ability: Ability) -> Option<bool> {
        self.abilities.get(ability)
    }

    /// Fills in the fields that are derived from this device's answers. Call it once the answers
    /// are complete.
    pub fn derive_keys(&mut self) {
        let answers = &self.answers;
        let names = [BOARD_NAME_AMD, NAME].into_iter().filter_map(|query| answers.get(query));
        self.display_name = names.map(str::trim).find(|name| !name.is_empty()).map(Into::into);
        self.kind = claimed_kind(answers);
        self.opencl_version = answers.opencl_version().map(Version::short);
        self.pci_address = PciAddress::of(answers);
        self.abilities = Abilities::of(answers);
        self.correct_claims();
    }

    /// Corrects two misleading answers. A placeholder for a board's name is replaced by the chip's
    /// name, and an emulator's kind becomes [`Kind::Software`].
    pub(super) fn correct_claims(&mut self) {
        if let Some(chip) = self.get(NAME)
            && is_placeholder_name(self.name())
        {
            self.display_name = Some(chip.trim().into());
        }
        let name = self.name().to_lowercase();
        if EMULATORS.iter().any(|emulator| name.contains(emulator)) {
            self.kind = Some(Kind::Software);
        }
    }

    /// Works out who made the hardware.
    ///
    /// The vendor that a driver reports may be the driver's own. So for a CPU the device's name is
    /// tried first, since only that names the processor's maker. A GPU driver that runs on Direct3D
    /// also names itself as the vendor, but it passes on the hardware's PCI vendor ID. So for other
    /// devices that ID is tried first.
    pub(crate) fn find_maker(&self) -> Option<Maker> {
        let by_id = self.get(VENDOR_ID).and_then(Maker::with_id);
        let by_vendor = self.get(VENDOR).and_then(Maker::named_in);
        let by_name = Maker::named_in(self.name());
        match self.kind {
            Some(Kind::Software) => None,
            Some(Kind::Cpu) => by_name.or(by_vendor).or(by_id),
            _ => by_id.or(by_vendor).or(by_name),
        }
    }

    /// Stores the image formats, or records under `errors` why they could not be listed.
    pub fn set_image_formats(&mut self, formats: Result<Vec<ImageFormat>, Failure>) {
        match formats {
            Ok(formats) => self.image_formats = Some(formats),
            Err(failure) => {
                self.answers.other_errors.insert("image_formats".into(), failure);
            }
        }
    }

    /// Whether applications can use the device. A device without a verdict counts as usable.
    pub fn is_usable(&self) -> bool {
        self.usable != Some(false)
    }

    /// An id that all listings of the same hardware share. It is the device's own id, unless
    /// `same_as` names a preferred device.
    pub fn hardware(&self) -> DeviceId {
        self.same_as.unwrap_or(self.id)
    }

    pub fn name(&self) -> &str {
        self.display_name.as_deref().unwrap_or("(unnamed)")
    }

    /// Names the device for a message, as in `0:1 (NVIDIA H200)`.
    pub fn title(&self) -> String {
        let name = self.display_name.as_ref().map(|name| format!(" ({name})"));
        format!("{}{}", self.id, name.unwrap_or_default())
    }

    /// Returns the value of a derived key, such as `kind`. Returns `None` if the device has no
    /// value for it, or if `key` is not such a key.
    pub fn derived(&self, key: &str) -> Option<Value> {
        match key {
            "id" => Some(Value::Device(self.id)),
            "display_name" => self.display_name.clone().map(Value::Text),
            "platform_name" => self.platform_name.clone().map(Value::Text),
            "kind" => self.kind.map(json_name).map(Value::Name),
            "opencl_version" => self.opencl_version.clone().map(Value::Text),
            "pci_address" => self.pci_address.map(|address| Value::Text(address.to_string())),
            "usable" => self.usable.map(Value::Bool),
            "same_as" => self.same_as.map(Value::Device),
            "maker" => self.maker.map(json_name).map(Value::Name),
            "best" => self.best.map(Value::Bool),
            _ => None,
        }
    }

    pub(crate) fn checks_with_status(&self, status: CheckStatus) -> impl Iterator<Item = &Check> {
        self.checks.iter().flatten().filter(move |check| check.status == status)
    }

    /// Whether the device is available, passed the test kernel, and failed no check.
    pub fn passed_test(&self) -> bool {
        self.kernel.as_ref().is_some_and(|run| run.passed)
            && self.get(AVAILABLE) != Some(false)
            && self.checks_with_status(CheckStatus::Failed).next().is_none()
    }

    /// Returns a line for each failed check, such as "failed the half check: ...". Any output that
    /// says whether a device works must show these lines.
    pub fn failed_checks(&self) -> Vec<String> {
        let describe = |check: &Check| {
            let reason = check.reason.as_deref().unwrap_or("no reason was recorded");
            format!("failed the {} check: {reason}", check.name)
        };
        self.checks_with_status(CheckStatus::Failed).map(describe).collect()
    }

    /// The PCI address, but only if it comes from the standard `cl_khr_pci_bus_info` query. The
    /// vendors' own queries may be incomplete or ambiguous.
    pub fn certain_pci_address(&self) -> Option<PciAddress> {
        self.get(PCI_BUS_INFO_KHR).and(self.pci_address)
    }

    /// Returns the answer to a query for a UUID or a LUID, unless the driver left it all zeros.
    pub fn identifier(&self, query: Query<OfDevice, shape::Text>) -> Option<&str> {
        self.get(query).filter(|id| id.contains(|c| c != '0' && c != '-'))
    }
}

/// Whether this is a name that AMD's driver made up. The driver looks the board up in a list, and
/// uses a placeholder such as `Device 73df` for a board that is not there.
fn is_placeholder_name(name: &str) -> bool {
    let is_number = |word: &str| u16::from_str_radix(word, 16).is_ok();
    name.starts_with("Unknown") || name.strip_prefix("Device ").is_some_and(is_number)
}

fn claimed_kind(answers: &Answers) -> Option<Kind> {
    Kind::of_type(answers.get(TYPE)?)
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        serde_json::from_value(text.to_lowercase().into())
            .map_err(|_| format!("`{text}` is none of gpu, cpu, accelerator, custom and software"))
    }
}
