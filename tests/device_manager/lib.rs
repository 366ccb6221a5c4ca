//! A stand-in for Windows's `cfgmgr32.dll`, which lets the tests under Wine have display adapters.
//! Loading it also makes the process look like an ordinary user's (see `ordinary_user.rs`).
//!
//! On Windows a GPU's OpenCL driver is registered in the registry key of its display adapter.
//! Khronos's loader and clprobe both ask `cfgmgr32.dll` which adapters are present, and then read
//! each adapter's key. `tests/cli/wine/computer.rs` puts this DLL beside the programs that it runs,
//! and creates the keys.
//!
//! Here the keys alone decide which adapters exist. The key `NNNN` of the display class is a
//! present adapter if it has the value `Instance`, which holds the adapter's instance id. The
//! number `NNNN` is both the adapter's *device node*, which is this API's handle for a device, and
//! its slot on PCI bus 0.
//!
//! Every exported function has the contract that Microsoft documents for its name.

#![cfg(all(windows, target_pointer_width = "64"))]
#![allow(unsafe_code, clippy::missing_safety_doc)]

mod ordinary_user;

use std::ffi::c_void;

use windows_registry::{Key, LOCAL_MACHINE};
use windows_sys::Win32::Devices::DeviceAndDriverInstallation::{
    CM_DRP_ADDRESS, CM_DRP_BUSNUMBER, CM_DRP_DRIVER, CR_NO_SUCH_DEVNODE, CR_NO_SUCH_VALUE,
    CR_SUCCESS, DN_STARTED,
};

/// The GUID of Windows's class of display adapters.
const DISPLAY_CLASS: &str = "{4d36e968-e325-11ce-bfc1-08002be10318}";
/// Only keys whose numbers are below this are looked for.
const MOST_NODES: u32 = 32;

fn key_name(node: u32) -> String {
    format!(r"{DISPLAY_CLASS}\{node:04}")
}

fn key(node: u32) -> Option<Key> {
    LOCAL_MACHINE.open(format!(r"SYSTEM\CurrentControlSet\Control\Class\{}", key_name(node))).ok()
}

/// The adapter's instance id, or `None` if no adapter has this number.
fn instance(node: u32) -> Option<String> {
    key(node)?.get_string("Instance").ok()
}

/// The instance ids of the devices of a class, each followed by a NUL. Only the display class has
/// any.
unsafe fn instances_of(class: *const u16) -> String {
    // SAFETY: the caller passes a wide string.
    let is_display = unsafe { read_wide_string(class) }.eq_ignore_ascii_case(DISPLAY_CLASS);
    (0..MOST_NODES).filter(|_| is_display).filter_map(instance).map(|id| id + "\0").collect()
}

unsafe fn read_wide_string(text: *const u16) -> String {
    // SAFETY: the text ends in a NUL.
    let units = (0..).map(|index| unsafe { *text.add(index) }).take_while(|&unit| unit != 0);
    String::from_utf16_lossy(&units.collect::<Vec<u16>>())
}

unsafe fn write_wide_string(text: &str, into: *mut u16) -> u32 {
    let units: Vec<u16> = text.encode_utf16().chain([0]).collect();
    // SAFETY: both callers of this DLL pass buffers that are far longer than the tests' ids.
    unsafe { into.copy_from(units.as_ptr(), units.len()) };
    CR_SUCCESS
}

/// Stores `value` and returns success. For `None` it returns the error "no such device node".
unsafe fn write_result<T>(value: Option<T>, into: *mut T) -> u32 {
    let Some(value) = value else { return CR_NO_SUCH_DEVNODE };
    // SAFETY: the caller passes a place for the result.
    unsafe { into.write_unaligned(value) };
    CR_SUCCESS
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn CM_Get_Device_ID_List_SizeW(
    length: *mut u32,
    class: *const u16,
    _flags: u32,
) -> u32 {
    // SAFETY: by the function's contract.
    unsafe { write_result(Some(instances_of(class).len() as u32 + 1), length) }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn CM_Get_Device_ID_ListW(
    class: *const u16,
    list: *mut u16,
    _length: u32,
    _flags: u32,
) -> u32 {
    // SAFETY: by the function's contract.
    unsafe { write_wide_string(&instances_of(class), list) }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn CM_Locate_DevNodeW(
    node: *mut u32,
    id: *const u16,
    _flags: u32,
) -> u32 {
    // SAFETY: by the function's contract.
    unsafe {
        write_result(
            (0..MOST_NODES).find(|&node| instance(node) == Some(read_wide_string(id))),
            node,
        )
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn CM_Get_Device_IDW(
    node: u32,
    id: *mut u16,
    _length: u32,
    _flags: u32,
) -> u32 {
    // SAFETY: by the function's contract.
    unsafe { write_wide_string(&instance(node).unwrap_or_default(), id) }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn CM_Get_DevNode_Status(
    status: *mut u32,
    problem: *mut u32,
    _node: u32,
    _flags: u32,
) -> u32 {
    // SAFETY: by the function's contract.
    unsafe { write_result(Some(DN_STARTED), status) | write_result(Some(0), problem) }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn CM_Get_DevNode_Registry_PropertyW(
    node: u32,
    property: u32,
    _kind: *mut u32,
    value: *mut c_void,
    _length: *mut u32,
    _flags: u32,
) -> u32 {
    // SAFETY: by the function's contract.
    unsafe {
        match property {
            CM_DRP_DRIVER => write_wide_string(&key_name(node), value.cast()),
            CM_DRP_BUSNUMBER => write_result(Some(0_u32), value.cast()),
            CM_DRP_ADDRESS => write_result(Some(node << 16), value.cast()),
            _ => CR_NO_SUCH_VALUE,
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn CM_Open_DevNode_Key(
    node: u32,
    _access: u32,
    _profile: u32,
    _disposition: u32,
    handle: *mut *mut c_void,
    _flags: u32,
) -> u32 {
    let opened = key(node).map(|key| std::mem::ManuallyDrop::new(key).as_raw());
    // SAFETY: by the function's contract. The caller closes the key.
    unsafe { write_result(opened, handle) }
}

/// Reports that the adapter has no child. On real Windows, a child such as a software component can
/// register a driver too.
#[unsafe(no_mangle)]
pub extern "system" fn CM_Get_Child(_child: *mut u32, _node: u32, _flags: u32) -> u32 {
    CR_NO_SUCH_DEVNODE
}

#[unsafe(no_mangle)]
pub extern "system" fn CM_Get_Sibling(_sibling: *mut u32, _node: u32, _flags: u32) -> u32 {
    CR_NO_SUCH_DEVNODE
}
