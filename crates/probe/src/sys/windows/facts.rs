//! Facts about a Windows machine that need a system call: its devices, its Store packages, and
//! whether this process is elevated.

use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::ptr::null_mut;

use clprobe_model::report::PciAddress;
use windows_sys::Win32::Devices::DeviceAndDriverInstallation::{
    CM_DRP_ADDRESS, CM_DRP_BUSNUMBER, CM_DRP_DRIVER, CM_GETIDLIST_FILTER_CLASS,
    CM_GETIDLIST_FILTER_PRESENT, CM_Get_DevNode_Registry_PropertyW, CM_Get_DevNode_Status,
    CM_Get_Device_ID_List_SizeW, CM_Get_Device_ID_ListW, CM_Locate_DevNodeW, CM_PROB_NEED_RESTART,
    CR_SUCCESS, DN_HAS_PROBLEM, DN_NEED_RESTART,
};
use windows_sys::Win32::Security::{GetTokenInformation, TOKEN_QUERY, TokenElevation};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

/// A device that is plugged in now.
pub struct PresentDevice {
    /// The device's instance id, such as `PCI\VEN_10DE&DEV_2684&...`.
    pub instance: String,
    /// The registry key with its driver's settings (its "software key"), relative to
    /// `Control\Class`.
    pub driver_key: Option<String>,
    pub address: Option<PciAddress>,
    /// The code that Device Manager shows, if the device is not working.
    pub problem_code: Option<u32>,
}

/// Encodes a string for Windows, with a NUL at the end.
fn to_utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

/// Decodes a string from Windows, up to its first NUL.
fn from_utf16(text: &[u16]) -> String {
    String::from_utf16_lossy(text.split(|&unit| unit == 0).next().unwrap_or_default())
}

/// Lists the devices of a device class that are plugged in. `class` is a GUID in braces.
pub(crate) fn present_devices(class: &str) -> Vec<PresentDevice> {
    let (class, flags) = (to_utf16(class), CM_GETIDLIST_FILTER_CLASS | CM_GETIDLIST_FILTER_PRESENT);
    let mut length = 0;
    // SAFETY: the filter ends in a NUL, and the buffer has the length that is passed with it.
    let list = unsafe {
        CM_Get_Device_ID_List_SizeW(&mut length, class.as_ptr(), flags);
        let mut list = vec![0; length as usize];
        CM_Get_Device_ID_ListW(class.as_ptr(), list.as_mut_ptr(), length, flags);
        list
    };
    let instances = list.split(|&unit| unit == 0).filter(|instance| !instance.is_empty());
    instances.map(from_utf16).filter_map(present_device).collect()
}

fn present_device(instance: String) -> Option<PresentDevice> {
    let mut node = 0;
    // SAFETY: the id ends in a NUL.
    if unsafe { CM_Locate_DevNodeW(&mut node, to_utf16(&instance).as_ptr(), 0) } != CR_SUCCESS {
        return None;
    }
    let property = |which| {
        let mut value = [0_u16; 256];
        let (into, mut size) = (value.as_mut_ptr().cast(), size_of_val(&value) as u32);
        // SAFETY: `size` is the buffer's, in bytes.
        let status = unsafe {
            CM_Get_DevNode_Registry_PropertyW(node, which, null_mut(), into, &mut size, 0)
        };
        (status == CR_SUCCESS).then_some(value)
    };
    // A PCI device's address has the function in its low half, and the device in its high half.
    let address =
        property(CM_DRP_BUSNUMBER).zip(property(CM_DRP_ADDRESS)).map(|(bus, address)| PciAddress {
            domain: (bus[0] >> 8).into(),
            bus: (bus[0] & 0xFF).into(),
            device: address[1].into(),
            function: address[0].into(),
        });
    Some(PresentDevice {
        instance,
        driver_key: property(CM_DRP_DRIVER).map(|key| from_utf16(&key)),
        address,
        problem_code: problem_code(node),
    })
}

fn problem_code(node: u32) -> Option<u32> {
    let (mut status, mut problem) = (0, 0);
    // SAFETY: both results are written to local numbers.
    if unsafe { CM_Get_DevNode_Status(&mut status, &mut problem, node, 0) } != CR_SUCCESS {
        return None;
    }
    if status & DN_HAS_PROBLEM != 0 {
        return Some(problem);
    }
    (status & DN_NEED_RESTART != 0).then_some(CM_PROB_NEED_RESTART)
}

/// The folder of the first installed Store package of this package family.
pub(crate) fn package_folder(family: &str) -> Option<String> {
    type ByFamily =
        unsafe extern "system" fn(*const u16, *mut u32, *mut *mut u16, *mut u32, *mut u16) -> u32;
    type PathOf = unsafe extern "system" fn(*const u16, *mut u32, *mut u16) -> u32;
    // The functions are looked up by name, since Wine lacks them and would abort.
    let kernel32 = libloading::os::windows::Library::open_already_loaded("kernel32.dll").ok()?;
    let (mut names, mut text, mut path) = ([null_mut(); 16], [0; 4096], [0; 4096]);
    let [mut count, mut text_length, mut path_length] =
        [names.len(), text.len(), path.len()].map(|length| length as u32);
    // SAFETY: the types are Windows's, each buffer goes with its length, and names point into
    // `text`.
    let found = unsafe {
        let by_family = kernel32.get::<ByFamily>(b"GetPackagesByPackageFamily").ok()?;
        let path_of = kernel32.get::<PathOf>(b"GetPackagePathByFullName").ok()?;
        by_family(
            to_utf16(family).as_ptr(),
            &mut count,
            names.as_mut_ptr(),
            &mut text_length,
            text.as_mut_ptr(),
        ) == 0
            && count > 0
            && path_of(names[0], &mut path_length, path.as_mut_ptr()) == 0
    };
    found.then(|| from_utf16(&path))
}

/// Whether this process runs as an administrator.
pub fn is_elevated() -> bool {
    let (mut token, mut elevated, mut size) = (null_mut(), 0_u32, 0);
    // SAFETY: the token is owned once it is open, and TOKEN_ELEVATION is one 32-bit word.
    unsafe {
        if OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token) != 0 {
            let _owner = OwnedHandle::from_raw_handle(token);
            GetTokenInformation(token, TokenElevation, (&raw mut elevated).cast(), 4, &mut size);
        }
    }
    elevated != 0
}

/// Always `None`. Windows has no read-only or `noexec` mounts of Unix's kind, and we do not read
/// its access lists.
pub(crate) fn folder_access_error(
    _folder: &std::path::Path,
    _account: Option<&crate::sys::Account>,
) -> Option<clprobe_model::report::FileError> {
    None
}

/// Always `None`. No experiment on Windows gives a driver a new folder, so none needs the free
/// space.
pub(crate) fn free_bytes(_folder: &std::path::Path) -> Option<u64> {
    None
}
