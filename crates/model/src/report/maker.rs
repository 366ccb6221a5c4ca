//! Identifies the company that made a piece of hardware.
//!
//! Drivers spell one company in many ways, such as "Advanced Micro Devices, Inc." and
//! "AuthenticAMD". [`Maker`] gives each company one value, which is found from a PCI vendor ID or
//! from a name.

use serde::{Deserialize, Deserializer, Serialize};
use serde_with::{DefaultOnError, DeserializeAs, Same};

/// A maker of GPUs or processors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Maker {
    Amd,
    Apple,
    Arm,
    Broadcom,
    Ibm,
    Imagination,
    Intel,
    Nvidia,
    Qualcomm,
    Samsung,
    Vivante,
}

/// Each row has the maker, its display name, its PCI vendor IDs, and the lower-case words by which
/// drivers name the maker or its products.
#[rustfmt::skip]
const MAKERS: [(Maker, &str, &[u64], &[&str]); 11] = [
    (Maker::Amd, "AMD", &[0x1002, 0x1022], &["amd", "authenticamd", "advanced", "ati", "radeon"]),
    (Maker::Intel, "Intel", &[0x8086], &["intel", "genuineintel"]),
    (Maker::Nvidia, "NVIDIA", &[0x10DE], &["nvidia", "geforce"]),
    (Maker::Apple, "Apple", &[0x106B], &["apple"]),
    (Maker::Qualcomm, "Qualcomm", &[0x5143, 0x17CB], &["qualcomm", "adreno", "freedreno"]),
    (Maker::Broadcom, "Broadcom", &[0x14E4], &["broadcom", "videocore"]),
    (Maker::Imagination, "Imagination", &[0x1010], &["imagination", "powervr"]),
    (Maker::Samsung, "Samsung", &[0x144D], &["samsung", "xclipse"]),
    (Maker::Vivante, "Vivante", &[], &["vivante", "verisilicon"]),
    (Maker::Ibm, "IBM", &[0x1014], &["ibm"]),
    (Maker::Arm, "Arm", &[0x13B5], &["arm", "mali"]),
];

impl Maker {
    pub fn all() -> impl Iterator<Item = Self> {
        MAKERS.iter().map(|(maker, ..)| *maker)
    }

    /// Finds the maker that has this PCI vendor ID.
    pub(crate) fn with_id(id: u64) -> Option<Self> {
        MAKERS.iter().find(|(_, _, ids, _)| ids.contains(&id)).map(|(maker, ..)| *maker)
    }

    /// Finds the first maker that is mentioned in a vendor's or a device's name. Only whole words
    /// match.
    pub fn named_in(text: &str) -> Option<Self> {
        text.split(|c: char| !c.is_ascii_alphabetic()).find_map(|word| {
            let is_word = |known: &&str| known.eq_ignore_ascii_case(word);
            MAKERS.iter().find(|(.., words)| words.iter().any(is_word)).map(|(maker, ..)| *maker)
        })
    }

    /// Deserialises an optional maker. An unknown name becomes `None` instead of an error, because
    /// a later release may have saved a maker that this release does not know.
    pub(super) fn read<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Self>, D::Error> {
        DefaultOnError::<Same>::deserialize_as(source)
    }

    /// The maker's name as it is shown, such as `NVIDIA`.
    pub fn name(self) -> &'static str {
        MAKERS.iter().find(|(maker, ..)| *maker == self).map_or("", |(_, name, ..)| name)
    }
}
