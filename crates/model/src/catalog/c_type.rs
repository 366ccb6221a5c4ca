//! The C types that an answer can have, described as data for the code that handles any parameter.

#[derive(Clone, Copy, Debug)]
pub enum Type {
    Text,
    /// One string that holds a list, with this separator.
    Words(char),
    /// Pointers to strings. The worker follows them and sends the strings, each ended by a NUL.
    Strings,
    One(Element),
    List(Element),
    /// A list in which zeros are terminators.
    Properties(Element),
}

#[derive(Clone, Copy, Debug)]
pub enum Element {
    Bool,
    Unsigned(Width),
    Signed,
    Byte,
    Version,
    Flags(Names),
    Enum(Names, Width),
    SpirvCapability,
    Uuid,
    Luid,
    /// A `char[64]`, which may lack its NUL.
    Name,
    Struct(Layout),
    /// The worker replaces each handle with an index, or with all ones if it names nothing.
    PlatformHandle,
    DeviceHandle,
}

#[derive(Clone, Copy, Debug)]
pub enum Width {
    U32,
    U64,
    Pointer,
}

/// A C struct.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub size: usize,
    /// Each field's key, offset and type, in the order to show them.
    pub fields: &'static [(&'static str, usize, Element)],
}

/// The members of a bitfield or an enum: value, key and C name.
#[derive(Clone, Copy, Debug)]
pub struct Names(pub &'static [(u64, &'static str, &'static str)]);

impl Type {
    pub fn element(self) -> Option<Element> {
        match self {
            Self::One(element) | Self::List(element) | Self::Properties(element) => Some(element),
            Self::Text | Self::Words(_) | Self::Strings => None,
        }
    }

    pub fn names(self) -> Option<Names> {
        match self.element()? {
            Element::Flags(names) | Element::Enum(names, _) => Some(names),
            _ => None,
        }
    }
}

impl Element {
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
    /// The key of `value`. One without a name is kept, in hexadecimal.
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
