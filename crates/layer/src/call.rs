//! What the layer records before it passes an OpenCL call on, and after the call has returned.
//!
//! Each wrapper in `functions` calls [`Call::begin`], then the real function, and then
//! [`Call::end`]. In between, the call is listed in the record as active, so a crash or a hang
//! shows where it happened. The modules in `details` add the methods for particular kinds of call.

use crate::arguments::{Arguments, Returned};
use crate::cells::{Number, find_or_add};
use crate::details::builds::PendingBuild;
use crate::entry::LAYOUT;
use crate::functions::{Function, Role};
use crate::handles::{self, DEVICES, LAUNCHED};
use crate::next::{Handle, Next, SUCCESS};
use crate::os;
use crate::record::{ActiveCall, Device, Failure, Layout, Record};

/// One call that the program is making.
///
/// The methods trust [`Self::arguments`] as far as the driver does. The caller of [`Self::begin`]
/// promises that this is sound.
pub struct Call<'a> {
    /// The dispatch table of the loader that the call came from.
    pub next: &'static Next,
    pub layout: &'static Layout,
    pub record: &'static Record,
    pub function: &'static Function,
    pub arguments: &'a Arguments,
    /// The index in the record of the device that the call is for.
    pub device: Option<usize>,
    pub build: Option<PendingBuild>,
    /// The call's slot in the table of active calls, or `None` if that table was full.
    active: Option<&'static ActiveCall>,
}

impl<'a> Call<'a> {
    /// Records that the call has started. Returns `None` if this process has no record.
    ///
    /// # Safety
    /// `arguments` are those with which the program has called `function`.
    #[inline(never)]
    pub unsafe fn begin(
        next: &'static Next,
        function: &'static Function,
        arguments: &'a Arguments,
    ) -> Option<Self> {
        let layout = *LAYOUT.get()?;
        let record = &layout.record;
        let (device, build, active) = (None, None, None);
        let mut call = Self { next, layout, record, function, arguments, device, build, active };
        call.device = call.device_of_arguments();
        call.active = call.mark_as_active();
        if function.role == Role::Build {
            call.before_build();
        }
        if let Some(active) = call.active {
            active.device.set_index(call.device_or_last());
            active.build.set_index(call.build.as_ref().and_then(|build| build.index));
        }
        Some(call)
    }

    /// Claims a free slot in the table of active calls.
    ///
    /// The slot belongs to the call and not to its thread. So the layer needs no thread-local
    /// storage, and copes with any number of threads, with callbacks and with `fork`. The search
    /// starts at a slot that depends on the address of the thread's stack, so that threads rarely
    /// compete for one.
    fn mark_as_active(&self) -> Option<&'static ActiveCall> {
        let slots = &self.record.active_calls;
        let stack_region = std::ptr::from_ref(self).addr() >> 16;
        let (before, after) = slots.split_at(handles::hash_address(stack_region) % slots.len());
        let function = self.function.index as u64 + 1;
        let active = after.iter().chain(before).find(|slot| slot.function.replace(0, function))?;
        active.turn.set(active.turn.get().wrapping_add(1));
        let is_in_forked_child = os::is_forked_child();
        active.is_in_forked_child.set(is_in_forked_child.into());
        if is_in_forked_child && self.function.role != Role::Release {
            self.record.used_after_fork.set(1);
        }
        Some(active)
    }

    /// The call's device, or else a guess. A call such as `clSetKernelArg` names no device. Most
    /// programs use one device at a time, so such a call is taken to be for the device that was
    /// used last.
    fn device_or_last(&self) -> Option<usize> {
        match self.function.role {
            Role::ListPlatforms | Role::Search | Role::Connect => self.device,
            _ => self.device.or(self.record.last_device.index()),
        }
    }

    pub fn device_entry(&self) -> Option<&'static Device> {
        self.record.devices.get(self.device?)
    }

    /// Records the call's result, and frees its slot.
    #[inline(never)]
    pub fn end(mut self, returned: Returned) {
        let (object, error) = match returned {
            Returned::Status(status) => {
                (std::ptr::null_mut(), Some(status).filter(|&code| code != SUCCESS))
            }
            // SAFETY: the call has returned, and its wrapper has not.
            Returned::Object(object) => (object, unsafe { self.error_for_object(object) }),
        };
        if matches!(self.function.role, Role::ListPlatforms | Role::Search) {
            self.note_platforms();
        }
        match error {
            None => self.note_success(object),
            Some(error) => self.note_failure(error, object),
        }
        self.finish_build();
        if let Some(active) = self.active {
            active.function.set(0);
        }
    }

    /// The error code of a function that has returned `object`, or `None` if it succeeded.
    ///
    /// A null object means a failure. Two functions can also return an object and still fail.
    /// `clLinkProgram` does that so the program can ask for the log. The PoCL driver's
    /// `clCreateContextFromType` does it when there is no device of the type.
    ///
    /// # Safety
    /// The call has returned, and its wrapper has not.
    unsafe fn error_for_object(&self, object: Handle) -> Option<i32> {
        if !object.is_null() && !matches!(self.function.role, Role::Build | Role::Search) {
            return None;
        }
        // SAFETY: the caller's promise.
        let status = unsafe { self.arguments.status() };
        (object.is_null() || status != SUCCESS).then_some(status)
    }

    /// `object` is what the call has created, or null.
    fn note_success(&mut self, object: Handle) {
        DEVICES.forget(object);
        LAUNCHED.forget(object);
        match self.function.role {
            Role::Search => self.after_search(object),
            Role::Connect => self.after_context_or_queue_created(object),
            Role::Build => self.after_build(object),
            Role::Allocate => self.after_allocation(),
            Role::Launch => self.after_launch(),
            Role::ListPlatforms | Role::Query | Role::Release | Role::Other => {}
        }
        if let Some(marker) = self.record.succeeded_after.get(self.function.index) {
            self.mark_success(marker);
        }
        if self.device.is_some() && !matches!(self.function.role, Role::Query | Role::Release) {
            self.record.last_device.set_index(self.device);
        }
    }

    /// Notes in one of the record's `…_after` fields that a success has followed all the failures
    /// so far.
    pub fn mark_success(&self, marker: &Number) {
        marker.set(self.record.failure_count.get());
    }

    fn note_failure(&mut self, error: i32, object: Handle) {
        let number = self.record.failure_count.increment();
        let (mut platform, types) = (None, self.arguments.device_types);
        match self.function.role {
            Role::Search => platform = self.after_failed_search(error),
            Role::Build => self.after_failed_build(number, object),
            _ => {}
        }
        self.device = self.device_or_last();

        let Some(failure) = self.entry_for_failure(error, platform) else { return };
        failure.count.increment();
        // If another thread is writing the details of the same kind of failure, this call is only
        // counted.
        if !failure.is_being_written.replace(0, 1) {
            return;
        }
        failure.function.set_index(Some(self.function.index));
        failure.error.set(error.cast_unsigned().into());
        failure.device.set_index(self.device);
        failure.platform.set_index(platform);
        failure.types.set(types);
        self.describe_kernel(failure, error);
        let excess = self.work_group_excess(error).or_else(|| self.memory_excess(error));
        failure.limit.set_index(excess.map(|excess| excess.limit as usize));
        failure.requested.set(excess.map_or(0, |excess| excess.requested));
        failure.allowed.set(excess.map_or(0, |excess| excess.allowed));
        failure.number.set(number);
        failure.is_being_written.set(0);
    }

    /// The record's entry for this kind of failure. A kind is one combination of error, function,
    /// device types, device and platform.
    ///
    /// When the table is full, its last entry is reused for each new kind. The latest failure is
    /// the one that most often explains how a program ended.
    fn entry_for_failure(&self, error: i32, platform: Option<usize>) -> Option<&'static Failure> {
        let index_byte = |index: Option<usize>| index.map_or(u8::MAX, |index| index as u8);
        let [first, second, third, fourth] = error.to_le_bytes();
        let (function, types) = (self.function.index as u8 + 1, self.arguments.device_types as u8);
        let (device, platform) = (index_byte(self.device), index_byte(platform));
        let key =
            u64::from_le_bytes([first, second, third, fourth, function, types, device, platform]);

        let (last, others) = self.record.failures.split_last()?;
        if let Some((_, failure, _)) = find_or_add(others, |failure| &failure.key, key) {
            return Some(failure);
        }
        if last.key.get() != key {
            last.key.set(key);
            last.count.set(0);
        }
        Some(last)
    }
}
