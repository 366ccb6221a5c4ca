//! Records the platforms and the devices that the program gets, and works out which device each
//! call is for.
//!
//! A *platform* holds the devices of one OpenCL driver. In a *search*, the program asks a platform
//! for its devices of some types, with `clGetDeviceIDs` or `clCreateContextFromType`. Only a search
//! has the argument `device_types`. This file refers to devices and platforms by their indexes in
//! the record.
//!
//! The layer never lists devices unless the program does. That could start a driver that the
//! program would have left alone, or start one before the program has set its environment
//! variables.

use crate::call::Call;
use crate::cells::find_or_add;
use crate::handles::DEVICES;
use crate::next::{Handle, QueryTarget};
use crate::record::Search;

const DEVICE_NOT_FOUND: i32 = -1;
const CONTEXT_DEVICES: u32 = 0x1081;
const CONTEXT_PLATFORM: usize = 0x1084;
const DEVICE_TYPE: u32 = 0x1000;
const DEVICE_NAME: u32 = 0x102B;
const DEVICE_EXTENSIONS: u32 = 0x1030;
const DEVICE_PLATFORM: u32 = 0x1031;
const DEVICE_PARENT: u32 = 0x1042;
const DEVICE_UUID: u32 = 0x106A;
const DEVICE_PCI_BUS_INFO: u32 = 0x410F;

/// The most levels of sub-devices that are followed to find the whole device. A program can split a
/// device into sub-devices, and split those again.
const MAX_SUB_DEVICE_DEPTH: usize = 8;

impl Call<'_> {
    /// The device that the call's queue, device list, device or context stands for. The handles are
    /// only looked up and never queried, since the driver has not accepted them yet.
    pub fn device_of_arguments(&self) -> Option<usize> {
        let arguments = self.arguments;
        if let Some(device) = DEVICES.get(arguments.queue) {
            return Some(device);
        }
        // For a search, the list is an output, and holds no devices yet.
        let is_list_filled = arguments.device_types == 0;
        // SAFETY: the driver is about to read the same list.
        let listed = if is_list_filled { unsafe { arguments.first_device() } } else { None };
        let named = self.known_device(listed.unwrap_or(arguments.device));
        named.or_else(|| DEVICES.get(arguments.context))
    }

    fn known_device(&self, device: Handle) -> Option<usize> {
        if device.is_null() {
            return None;
        }
        let handles = self.record.devices.iter().map(|entry| entry.handle.get());
        handles.take_while(|&handle| handle != 0).position(|handle| handle == device as u64)
    }

    /// The handle of the call's device, which a driver once gave out.
    pub fn device_handle(&self) -> Option<Handle> {
        Some(self.device_entry()?.handle.get() as Handle)
    }

    /// Adds a device to the record if it is new, and returns its index. A sub-device counts as the
    /// device that it is part of.
    ///
    /// # Safety
    /// A driver has given the handle out, or has accepted it.
    pub unsafe fn note_device(&self, mut device: Handle) -> Option<usize> {
        // A search gives only whole devices. The query for a parent is skipped then, since an old
        // driver does not know it.
        let may_be_sub_device = self.arguments.device_types == 0;
        for _ in 0..MAX_SUB_DEVICE_DEPTH {
            if !may_be_sub_device || self.known_device(device).is_some() {
                break;
            }
            // SAFETY: the caller's promise, and a driver gives out each parent.
            match unsafe { self.next.handles(QueryTarget::Device(device), DEVICE_PARENT) }.first() {
                Some(&parent) => device = parent,
                None => break,
            }
        }
        let devices = &self.record.devices;
        let (index, entry, is_new) = find_or_add(devices, |entry| &entry.handle, device as u64)?;
        if !is_new {
            return Some(index);
        }
        let (next, about) = (self.next, QueryTarget::Device(device));
        // SAFETY: as above.
        unsafe {
            entry.name.set(&next.text(about, DEVICE_NAME));
            entry.types.set(next.number(about, DEVICE_TYPE).unwrap_or(0));
            let platform = next.handles(about, DEVICE_PLATFORM).first().copied();
            let platform = platform.and_then(|platform| self.known_platform(platform));
            entry.platform.set_index(platform.or_else(|| self.searched_platform()));
            let extensions = next.text(about, DEVICE_EXTENSIONS);
            for extension in extensions.split(|&byte| byte == b' ') {
                match extension {
                    b"cl_khr_device_uuid" => entry.uuid.set(&next.bytes(about, DEVICE_UUID)),
                    b"cl_khr_pci_bus_info" => {
                        entry.pci_bus_info.set(&next.bytes(about, DEVICE_PCI_BUS_INFO))
                    }
                    _ => {}
                }
            }
        }
        Some(index)
    }

    /// Notes all the loader's platforms, even if the program has asked only for the first.
    pub fn note_platforms(&self) {
        for platform in self.next.platforms() {
            let added = find_or_add(&self.record.platforms, |entry| &entry.handle, platform as u64);
            if let Some((_, entry, true)) = added {
                // SAFETY: the loader has just given this platform.
                entry.name.set(&unsafe { self.next.platform_name(platform) });
            }
        }
    }

    fn known_platform(&self, platform: Handle) -> Option<usize> {
        let mut platforms = self.record.platforms.iter();
        platforms.position(|entry| !platform.is_null() && entry.handle.get() == platform as u64)
    }

    /// The platform that a search is for, or `None` if the program has left the choice to the
    /// loader.
    fn searched_platform(&self) -> Option<usize> {
        let (mut platform, mut pair) = (self.arguments.platform, self.arguments.context_properties);
        // SAFETY: the loader has read the same list, which ends with a zero key.
        unsafe {
            while !pair.is_null() && *pair != 0 {
                if *pair == CONTEXT_PLATFORM {
                    platform = *pair.add(1) as Handle;
                }
                pair = pair.add(2);
            }
        }
        self.known_platform(platform)
    }

    /// Records a successful search and its devices. `context` is the result of
    /// `clCreateContextFromType`, and is null for `clGetDeviceIDs`.
    pub fn after_search(&mut self, context: Handle) {
        let arguments = self.arguments;
        if !context.is_null() {
            // SAFETY: the driver has just made this context, and gives out its devices.
            let devices =
                unsafe { self.next.handles(QueryTarget::Context(context), CONTEXT_DEVICES) };
            for &device in devices.iter().rev() {
                // SAFETY: as above.
                self.device = unsafe { self.note_device(device) };
            }
            self.device.inspect(|&device| DEVICES.insert(context, device));
            return self.note_search(Search::SOME);
        }
        // SAFETY: after a success, the driver has written the count if it was given a place for it.
        let found = unsafe { arguments.found.as_ref() }.copied().or_else(|| self.count_again());
        let Some(found) = found else { return };
        // SAFETY: the driver has filled the list, up to the number of devices that it found.
        unsafe {
            for &device in arguments.device_list().iter().take(found as usize) {
                self.note_device(device);
            }
        }
        self.note_search(found.into());
    }

    /// Repeats the program's own search, to learn how much of its list the driver has filled.
    fn count_again(&self) -> Option<u32> {
        type List = unsafe extern "system" fn(Handle, u64, u32, *mut Handle, *mut u32) -> i32;
        let (arguments, mut found) = (self.arguments, 0);
        // SAFETY: this is `clGetDeviceIDs`, which has just accepted the platform and the types.
        let status = unsafe {
            let list = std::mem::transmute::<usize, List>(self.next.function(self.function.index)?);
            list(arguments.platform, arguments.device_types, 0, std::ptr::null_mut(), &mut found)
        };
        (status == 0).then_some(found)
    }

    /// Records a search that found no device, if that is the error. Returns the platform's index.
    pub fn after_failed_search(&self, error: i32) -> Option<usize> {
        if error == DEVICE_NOT_FOUND {
            self.note_search(0);
        }
        self.searched_platform()
    }

    fn note_search(&self, found: u64) {
        let Some(platform) = self.searched_platform() else { return };
        let types = self.arguments.device_types;
        let key = (types << 16) | (u64::from(found == Search::SOME) << 8) | (platform as u64 + 1);
        if let Some((_, search, _)) = find_or_add(&self.record.searches, |entry| &entry.key, key) {
            search.platform.set_index(Some(platform));
            search.types.set(types);
            search.found.set(found);
        }
    }

    /// Remembers the device of `object`, which is a new context or a new queue.
    pub fn after_context_or_queue_created(&mut self, object: Handle) {
        // SAFETY: the driver has just accepted the list, or the one device.
        unsafe {
            let device = self.arguments.first_device().unwrap_or(self.arguments.device);
            self.device = self.note_device(device);
        }
        self.device.inspect(|&device| DEVICES.insert(object, device));
    }
}
