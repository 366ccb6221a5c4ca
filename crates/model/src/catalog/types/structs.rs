//! The C structs that some queries return.
//!
//! Each line gives a field's name, its type, its key in the JSON and its byte offset in the C
//! struct. The fields are listed in the order in which they are shown, which need not be their
//! order in memory. `declare.rs` has the macro.

use super::declare::structs;
use super::{QueueCapabilitiesIntel, QueueProperties, TopologyType};
use crate::catalog::Version;

structs! {
    /// An extension, a feature or a language, with its version.
    NameVersion, size (68) {
        /// The name, such as `cl_khr_fp64`.
        name: String = "name" at 4;
        /// The version.
        version: Version = "version" at 0;
    }

    /// Where a device sits on the PCI bus.
    #[derive(Copy)]
    PciBusInfo, size (16) {
        /// The `0000` of `0000:01:02.3`.
        pci_domain: u32 = "domain" at 0;
        /// The `01` of `0000:01:02.3`.
        pci_bus: u32 = "bus" at 4;
        /// The `02` of `0000:01:02.3`.
        pci_device: u32 = "device" at 8;
        /// The `3` of `0000:01:02.3`.
        pci_function: u32 = "function" at 12;
    }

    /// Where a device sits, as AMD's driver describes it.
    #[derive(Copy)]
    TopologyAmd, size (24) {
        /// The other fields mean something only if this is [`TopologyType::Pcie`].
        kind: TopologyType = "type" at 0;
        /// The `01` of `01:02.3`.
        bus: u8 = "bus" at 21;
        /// The `02` of `01:02.3`.
        device: u8 = "device" at 22;
        /// The `3` of `01:02.3`.
        function: u8 = "function" at 23;
    }

    /// A group of an Intel device's queues that all accept the same commands.
    // The struct is padded to the alignment of its 64-bit fields, which is 4 on i386 Linux.
    QueueFamilyIntel, size (84_usize.next_multiple_of(align_of::<u64>())) {
        /// The driver's name for the family.
        name: String = "name" at 20;
        /// How many queues the family has.
        count: u32 = "count" at 16;
        /// The properties that those queues can have.
        properties: QueueProperties = "properties" at 0;
        /// The commands that those queues accept. No bit at all stands for every command.
        capabilities: QueueCapabilitiesIntel = "capabilities" at 8;
    }

    /// Which integer dot products are faster than the same arithmetic written out.
    #[derive(Copy)]
    DotProductAcceleration, size (24) {
        /// The product of two signed inputs.
        signed_accelerated: bool = "signed_accelerated" at 0;
        /// The product of two unsigned inputs.
        unsigned_accelerated: bool = "unsigned_accelerated" at 4;
        /// The product of one signed and one unsigned input.
        mixed_signedness_accelerated: bool = "mixed_signedness_accelerated" at 8;
        /// The signed product, added to a sum that saturates.
        accumulating_saturating_signed_accelerated: bool = "accumulating_saturating_signed_accelerated" at 12;
        /// The unsigned product, added to a sum that saturates.
        accumulating_saturating_unsigned_accelerated: bool = "accumulating_saturating_unsigned_accelerated" at 16;
        /// The mixed product, added to a sum that saturates.
        accumulating_saturating_mixed_signedness_accelerated: bool = "accumulating_saturating_mixed_signedness_accelerated" at 20;
    }
}
