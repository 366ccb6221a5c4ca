//! The structs that queries return.

use super::Element::{Bool, Byte, Enum, Flags, Name, Unsigned, Version};
use super::Width::U32;
use super::{Layout, names};

pub const NAME_VERSION: Layout =
    Layout { size: 68, fields: &[("name", 4, Name), ("version", 0, Version)] };

pub const PCI_BUS_INFO: Layout = Layout {
    size: 16,
    fields: &[
        ("domain", 0, Unsigned(U32)),
        ("bus", 4, Unsigned(U32)),
        ("device", 8, Unsigned(U32)),
        ("function", 12, Unsigned(U32)),
    ],
};

pub const TOPOLOGY: Layout = Layout {
    size: 24,
    fields: &[
        ("type", 0, Enum(names::TOPOLOGY_TYPE, U32)),
        ("bus", 21, Byte),
        ("device", 22, Byte),
        ("function", 23, Byte),
    ],
};

pub const QUEUE_FAMILY: Layout = Layout {
    // Padded to the alignment of its 64-bit fields, which is 4 on i386 Linux.
    size: 84_usize.next_multiple_of(align_of::<u64>()),
    fields: &[
        ("name", 20, Name),
        ("count", 16, Unsigned(U32)),
        ("properties", 0, Flags(names::QUEUE_PROPERTIES)),
        ("capabilities", 8, Flags(names::QUEUE_CAPABILITIES)),
    ],
};

pub const DOT_PRODUCT: Layout = Layout {
    size: 24,
    fields: &[
        ("signed_accelerated", 0, Bool),
        ("unsigned_accelerated", 4, Bool),
        ("mixed_signedness_accelerated", 8, Bool),
        ("accumulating_saturating_signed_accelerated", 12, Bool),
        ("accumulating_saturating_unsigned_accelerated", 16, Bool),
        ("accumulating_saturating_mixed_signedness_accelerated", 20, Bool),
    ],
};
