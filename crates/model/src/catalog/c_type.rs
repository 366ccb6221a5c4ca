//! Describes, as data, the C types that an answer can have.
//!
//! A driver answers a query with untyped bytes. Code that handles every parameter alike, such as
//! the decoder and the JSON schema, reads the parameter's [`Type`] to learn what those bytes mean.
//! Code that names one parameter gets a Rust type instead, through [`Shape`](super::Shape).

/// The C type of a whole answer.
#[derive(Clone, Copy, Debug)]
pub enum Type {
    /// A NUL-terminated string.
    Text,
    /// One string that holds a list, with this separator.
    Words(char),
    /// An array of pointers to strings. The pointers are valid only in the worker process that made
    /// the query, so the worker sends the strings themselves, each ended by a NUL.
    Strings,
    /// A single value.
    One(Element),
    /// An array.
    List(Element),
    /// An array in which a zero ends the list or one of its parts. Decoding drops the zeros.
    Properties(Element),
}

/// The C type of a single value, an array's item or a struct's field.
#[derive(Clone, Copy, Debug)]
pub enum Element {
    /// A `cl_bool`, which is 32 bits wide.
    Bool,
    Unsigned(Width),
    /// A signed 32-bit integer.
    Signed,
    Byte,
    /// A [`Version`](super::Version) packed into 32 bits.
    Version,
    /// A 64-bit bitfield.
    Flags(Names),
    Enum(Names, Width),
    /// The number of a [`SpirvCapability`](super::types::SpirvCapability).
    SpirvCapability,
    Uuid,
    /// The 8-byte identifier that Windows gives a graphics adapter.
    Luid,
    /// A `char[64]`, which may lack its NUL.
    Name,
    Struct(Layout),
    /// A platform's handle. A handle is a pointer that means nothing outside the worker process. So
    /// the worker replaces it with an index, or with `usize::MAX` if it refers to nothing.
    PlatformHandle,
    /// A device's handle, which the worker replaces in the same way.
    DeviceHandle,
}

/// The width of an unsigned integer or an enum. `Pointer` is the width of `size_t`.
#[derive(Clone, Copy, Debug)]
pub enum Width {
    U32,
    U64,
    Pointer,
}

/// The memory layout of a C struct.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The size in bytes, including padding.
    pub size: usize,
    /// Each field's JSON key, byte offset and type, in the order in which they are shown.
    pub fields: &'static [(&'static str, usize, Element)],
}

/// The members of a bitfield or an enum, each as `(value, JSON key, C name)`.
#[derive(Clone, Copy, Debug)]
pub struct Names(pub &'static [(u64, &'static str, &'static str)]);

impl Type {
    /// The type of the value or of each item. Returns `None` for the string types.
    pub fn element(self) -> Option<Element> {
        match self {
            Self::One(element) | Self::List(element) | Self::Properties(element) => Some(element),
            Self::Text | Self::Words(_) | Self::Strings => None,
        }
    }

    /// The members' names, if this is a bitfield, an enum or a list of either.
    pub fn names(self) -> Option<Names> {
        match self.element()? {
            Element::Flags(names) | Element::Enum(names, _) => Some(names),
            _ => None,
        }
    }
}

impl Element {
    /// The size in bytes that the specification gives this type.
    pub fn size(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Bool | Self::Signed | Self::Version | Self::SpirvCapability => 4,
            Self::Flags(_) | Self::Luid => 8,
            Self::Uuid => 16,
            Self::Name => 64,
            Self::Unsigned(width) | Self::Enum(_, width) => match width {
                Width::U32 => 4,
                Width::U64 => 8,
                Width::Pointer => size_of::<usize>(),
            },
            Self::PlatformHandle | Self::DeviceHandle => size_of::<usize>(),
            Self::Struct(layout) => layout.size,
        }
    }
}

impl Names {
    /// Returns the JSON key of `value`. A value that has no name is written in hexadecimal, so that
    /// it is not lost.
    pub fn key(self, value: u64) -> String {
        match self.0.iter().find(|member| member.0 == value) {
            Some((_, key, _)) => (*key).to_owned(),
            None => format!("{value:#x}"),
        }
    }

    /// The inverse of [`Self::key`].
    pub fn value(self, key: &str) -> Option<u64> {
        match self.0.iter().find(|member| member.1 == key) {
            Some((value, ..)) => Some(*value),
            None => u64::from_str_radix(key.strip_prefix("0x")?, 16).ok(),
        }
    }

    pub fn c_name(self, key: &str) -> Option<&'static str> {
        let member = self.0.iter().find(|member| member.1 == key)?;
        Some(member.2)
    }
}
