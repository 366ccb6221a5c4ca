//! The Rust types of OpenCL's bitfields, enums and structs.
//!
//! A driver may be newer than clprobe. So a bitfield keeps the bits that have no name here, and
//! each enum has an `Unknown` variant. `Display` writes a bit or an enum's value as its key in the
//! JSON.

mod declare;
mod enums;
mod flags;
mod spirv_capability;
mod structs;

pub use enums::*;
pub use flags::*;
pub use spirv_capability::{KnownCapability, SpirvCapability};
pub use structs::*;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::params::*;
    use crate::catalog::{Query, Shape};
    use crate::decode::decode;
    use crate::report::Value;

    fn answer<O, S>(query: Query<O, S>, words: &[u32]) -> Value {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_ne_bytes()).collect();
        decode(query.param.ty, &bytes, 0).unwrap()
    }

    #[test]
    fn a_bit_without_a_name_is_kept() {
        let flags = FpConfig::read(&answer(SINGLE_FP_CONFIG, &[0x1001])).unwrap();
        assert!(flags.contains(FpConfig::DENORM));
        assert_eq!((flags.bits(), flags.to_string()), (0x1001, "denorm, 0x1000".into()));
    }

    #[test]
    fn a_value_without_a_name_is_kept() {
        let read = |number| LocalMemType::read(&answer(LOCAL_MEM_TYPE, &[number]));
        assert_eq!((read(1), read(9)), (Some(LocalMemType::Local), Some(LocalMemType::Unknown(9))));
        assert_eq!(
            Vec::<SpirvCapability>::read(&answer(SPIRV_CAPABILITIES, &[10, 99_999])).unwrap(),
            [SpirvCapability::Known(KnownCapability::Float64), SpirvCapability::Unknown(99_999)]
        );
    }

    #[test]
    fn a_struct_is_decoded_field_by_field() {
        assert_eq!(
            PciBusInfo::read(&answer(PCI_BUS_INFO_KHR, &[1, 2, 3, 4])),
            Some(PciBusInfo { pci_domain: 1, pci_bus: 2, pci_device: 3, pci_function: 4 })
        );
    }
}
