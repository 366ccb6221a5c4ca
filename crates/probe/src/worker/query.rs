//! Makes one query about a platform or a device, and returns the answer's bytes for the main
//! process to decode.
//!
//! Some answers hold pointers, which mean nothing outside the worker. These are replaced here.

use clprobe_model::catalog::{Element, Param, Sizing, Type};
use clprobe_model::plan::Target;
use clprobe_model::report::Failure;
use opencl_sys::CL_INVALID_VALUE;

use super::objects::Objects;
use crate::sys::opencl::{Info, pointers};

/// Asks for the parameter with this code. In the answer, a handle becomes the index of its platform
/// or device, and a pointer to a string becomes that string.
pub fn answer(objects: &Objects, target: Target, code: u32) -> Result<Vec<u8>, Failure> {
    let param = target.scope().by_code(code).ok_or_else(|| Failure::code(CL_INVALID_VALUE))?;
    let bytes = read_answer(&objects.info(target)?, param)?;
    let platform = target.platform();
    match param.ty.element() {
        Some(Element::PlatformHandle) => {
            handles_to_indexes(&bytes, |address| objects.platform_index(address, platform))
        }
        Some(Element::DeviceHandle) => {
            let devices = &objects.listed(platform)?.devices;
            handles_to_indexes(&bytes, |address| {
                devices.iter().position(|device| device.address() == address)
            })
        }
        _ => Ok(bytes),
    }
}

/// Reads the answer in the way that suits the parameter's type and size.
fn read_answer(info: &Info, param: &Param) -> Result<Vec<u8>, Failure> {
    match (param.ty, param.sizing) {
        (Type::One(element), _) => info.of_known_size(param.code, element.size()),
        (Type::List(element), Sizing::RoomFor(count)) => {
            info.of_known_size(param.code, count * element.size())
        }
        (Type::List(element), Sizing::CountedBy(counter)) => {
            let count = usize::try_from(info.integer(counter.code, 4)?).unwrap_or(usize::MAX);
            info.exactly(param.code, count.saturating_mul(element.size()))
        }
        (Type::Strings, _) => info.strings(param.code),
        _ => info.of_any_size(param.code),
    }
}

/// Replaces each handle by its index, or by `usize::MAX` if the handle is unknown.
fn handles_to_indexes(
    bytes: &[u8],
    index_of: impl Fn(usize) -> Option<usize>,
) -> Result<Vec<u8>, Failure> {
    let positions = pointers(bytes)?.map(|address| index_of(address).unwrap_or(usize::MAX));
    Ok(positions.flat_map(usize::to_ne_bytes).collect())
}
