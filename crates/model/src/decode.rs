//! Decodes the bytes that a driver returned for a query into a [`Value`].
//!
//! OpenCL's query functions fill an untyped buffer, and the caller must know the C type. That type
//! comes from the parameter's row in the [catalogue](crate::catalog). Drivers do not always return
//! the size that the specification requires, so every length is checked.

use crate::catalog::types::SpirvCapability;
use crate::catalog::{Element, Type, Version};
use crate::report::{DeviceId, Value};

/// Decodes `bytes` as a value of type `ty`. Returns `None` if the bytes cannot be of that type.
///
/// `platform` is the index of the platform that was queried. A device handle in `bytes` holds only
/// the device's index, so `platform` supplies the other half of its [`DeviceId`].
pub fn decode(ty: Type, bytes: &[u8], platform: usize) -> Option<Value> {
    let list = |element: Element, keep_zeros: bool| {
        let chunks = bytes.chunks_exact(element.size());
        if !chunks.remainder().is_empty() {
            return None;
        }
        chunks
            .filter(|chunk| keep_zeros || chunk.iter().any(|&byte| byte != 0))
            .map(|chunk| decode_element(element, chunk, platform))
            .collect::<Option<_>>()
            .map(Value::List)
    };
    match ty {
        Type::Text => Some(Value::Text(c_string(bytes))),
        Type::Words(separator) => Some(words(&c_string(bytes), separator)),
        Type::Strings => {
            let strings = bytes.split_inclusive(|&byte| byte == 0);
            Some(Value::List(strings.map(c_string).map(Value::Text).collect()))
        }
        Type::One(element) => decode_element(element, bytes, platform),
        Type::List(element) => list(element, true),
        Type::Properties(element) => list(element, false),
    }
}

/// Decodes the bytes before the first NUL, or all of them if there is no NUL. Invalid UTF-8 is
/// replaced by U+FFFD.
pub fn c_string(bytes: &[u8]) -> String {
    let end = memchr::memchr(0, bytes).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).into_owned()
}

/// Splits `text` at `separator` into a list of trimmed, non-empty strings.
pub fn words(text: &str, separator: char) -> Value {
    let words = text.split(separator).map(str::trim).filter(|word| !word.is_empty());
    Value::List(words.map(|word| Value::Text(word.into())).collect())
}

/// Decodes a native-endian integer of 4 or 8 bytes. Both widths are accepted for every parameter,
/// because some drivers return 4 bytes where 8 are specified, and others do the reverse.
pub fn integer(bytes: &[u8]) -> Option<u64> {
    match bytes.try_into() {
        Ok(narrow) => Some(u32::from_ne_bytes(narrow).into()),
        Err(_) => bytes.try_into().ok().map(u64::from_ne_bytes),
    }
}

/// Converts `number` to a value of type `element`. Returns `None` if `element` is not stored as an
/// integer, or if it is a 32-bit type and `number` does not fit.
pub fn from_integer(element: Element, number: u64) -> Option<Value> {
    let narrow = u32::try_from(number).ok();
    if element.size() == 4 && narrow.is_none() {
        return None;
    }
    Some(match element {
        Element::Bool => Value::Bool(number != 0),
        Element::Unsigned(_) | Element::Byte => Value::Number(number.into()),
        Element::Signed => Value::Number(narrow?.cast_signed().into()),
        Element::Version => Value::Version(Version::unpack(narrow?)),
        Element::Flags(names) => Value::flags(names, number),
        Element::Enum(names, _) => Value::Name(names.key(number)),
        Element::SpirvCapability => Value::Name(SpirvCapability::from(narrow?).to_string()),
        _ => return None,
    })
}

/// Formats a UUID in the usual way, as hexadecimal groups of 8, 4, 4, 4 and 12 digits.
pub fn uuid(bytes: &[u8; 16]) -> String {
    [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex::encode(&bytes[group])).join("-")
}

/// Decodes a single value, a list's item or a struct's field.
fn decode_element(element: Element, bytes: &[u8], platform: usize) -> Option<Value> {
    let exact = (bytes.len() == element.size()).then_some(bytes);
    // The worker has already replaced each handle with an index, or with `usize::MAX` if the handle
    // refers to no known platform or device.
    let handle = |from_index: &dyn Fn(usize) -> Value| {
        Some(match usize::from_ne_bytes(bytes.try_into().ok()?) {
            usize::MAX => Value::Null,
            index => from_index(index),
        })
    };
    match element {
        Element::Byte => from_integer(element, (*exact?.first()?).into()),
        Element::Uuid => Some(Value::Text(uuid(bytes.try_into().ok()?))),
        Element::Luid => Some(Value::Text(hex::encode(exact?))),
        Element::Name => Some(Value::Text(c_string(exact?))),
        Element::PlatformHandle => handle(&Value::Platform),
        Element::DeviceHandle => handle(&|device| Value::Device(DeviceId { platform, device })),
        Element::Struct(layout) => {
            let fields = layout.fields.iter().map(|&(key, offset, field)| {
                let bytes = exact?.get(offset..offset + field.size())?;
                Some((key, decode_element(field, bytes, platform)?))
            });
            fields.collect::<Option<Vec<_>>>().map(Value::structure)
        }
        _ => from_integer(element, integer(bytes)?),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::catalog::Scope;

    fn decode_to_json(key: &str, bytes: &[u8]) -> Option<String> {
        let ty = Scope::Device.by_key(key).unwrap().ty;
        decode(ty, bytes, 0).map(|value| serde_json::to_string(&value).unwrap())
    }

    #[test]
    fn answers_of_unusual_size_or_content_are_decoded_or_rejected() {
        let wide = |number: u64| number.to_ne_bytes().to_vec();
        for (key, bytes, expected) in [
            ("max_compute_units", wide(7), Some("7")),
            ("max_compute_units", wide(1 << 32), None),
            ("max_compute_units", vec![1, 0, 0], None),
            ("global_mem_size", 9_u32.to_ne_bytes().to_vec(), Some("9")),
            ("type", wide(0x104), Some(r#"["gpu","0x100"]"#)),
            ("local_mem_type", wide(9), Some(r#""0x9""#)),
            ("name", b" a\xFFb ".to_vec(), Some("\" a\u{FFFD}b \"")),
            ("extensions", b"a  b \0c".to_vec(), Some(r#"["a","b"]"#)),
            ("built_in_kernels", b"a b; c;\0".to_vec(), Some(r#"["a b","c"]"#)),
            ("partition_types_ext", wide(0), Some("[]")),
            ("opencl_c_features", vec![0; 67], None),
        ] {
            assert_eq!(decode_to_json(key, &bytes).as_deref(), expected, "{key}");
        }
    }

    /// Snapshots each parameter's code and type, by decoding an answer in which every 32-bit word
    /// is 1.
    #[cfg(target_pointer_width = "64")]
    #[test]
    fn every_parameter() {
        let ones = 1_u32.to_ne_bytes().repeat(32);
        let lines = Scope::ALL.into_iter().flat_map(Scope::params).map(|param| {
            let bytes =
                param.ty.element().map_or(&b"a b;c\0"[..], |element| &ones[..element.size()]);
            let json = serde_json::to_string(&decode(param.ty, bytes, 0)).unwrap();
            format!("{:#06x} {} {} {json}\n", param.code, param.c_name, param.key)
        });
        insta::assert_snapshot!(lines.collect::<String>());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 128,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_bytes_decode_under_any_type_and_survive_json(
            bytes in prop::collection::vec(any::<u8>(), 176),
            odd_length in 0..176_usize,
        ) {
            for param in Scope::ALL.into_iter().flat_map(Scope::params) {
                let fitting = param.ty.element().map_or(9, Element::size);
                for length in [odd_length, fitting, 2 * fitting] {
                    if let Some(value) = decode(param.ty, &bytes[..length], 3) {
                        let json = serde_json::to_value(&value).unwrap();
                        prop_assert_eq!(Value::from_json(param.ty, &json), Some(value));
                    }
                }
            }
        }
    }
}
