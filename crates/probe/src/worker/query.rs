//! Makes one query, and replaces the addresses in its answer, which mean nothing outside the worker.

use clprobe_model::catalog::{Element, Param, Sizing, Type};
use clprobe_model::plan::Target;
use clprobe_model::report::Failure;
use opencl_sys::CL_INVALID_VALUE;

use super::objects::Objects;
use crate::sys::opencl::{Info, pointers};

/// A handle becomes the index of its platform or device, and a pointer becomes its string.
pub fn answer(objects: &Objects, target: Target, code: u32) -> Result<Vec<u8>, Failure> {
    let param = target.scope().by_code(code).ok_or_else(|| Failure::code(CL_INVALID_VALUE))?;
    let bytes = bytes(&objects.info(target)?, param)?;
    let platform = target.platform();
    match param.ty.element() {
        Some(Element::PlatformHandle) => {
            indexes(&bytes, |address| objects.platform_index(address, platform))
        }
        Some(Element::DeviceHandle) => {
            let devices = &objects.listed(platform)?.devices;
            indexes(&bytes, |address| devices.iter().position(|device| device.address() == address))
        }
        _ => Ok(bytes),
    }
}

fn bytes(info: &Info, param: &Param) -> Result<Vec<u8>, Failure> {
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

fn indexes(bytes: &[u8], index_of: impl Fn(usize) -> Option<usize>) -> Result<Vec<u8>, Failure> {
    let indexes = pointers(bytes)?.map(|address| index_of(address).unwrap_or(usize::MAX));
    Ok(indexes.flat_map(usize::to_ne_bytes).collect())
}
