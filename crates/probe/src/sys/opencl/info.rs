//! Reads the bytes of one answer from a driver, even if the driver misreports their size.
//!
//! Every `clGet...Info` function works in the same way. It takes a query's code and a buffer, fills
//! the buffer, and reports the answer's size. With no buffer, it reports only the size.

use std::ffi::c_void;
use std::ptr::{self, NonNull};

use clprobe_model::decode;
use clprobe_model::limits::ANSWER_BYTES;
use clprobe_model::report::Failure;
use opencl_sys::{CL_INVALID_VALUE, cl_int};

use super::api::check;
use super::buffer::Buffer;

type GetInfo = dyn Fn(u32, usize, *mut c_void, *mut usize) -> Result<cl_int, Failure>;

/// One `clGet...Info` function, bound to the object that it asks about.
pub struct Info(Box<GetInfo>);

impl Info {
    /// `get` is called with a query's code, a buffer's size (its "room"), the buffer, and a pointer
    /// through which to store the answer's size.
    pub(super) fn new(
        get: impl Fn(u32, usize, *mut c_void, *mut usize) -> Result<cl_int, Failure> + 'static,
    ) -> Self {
        Self(Box::new(get))
    }

    pub fn text(&self, code: u32) -> Result<String, Failure> {
        self.of_any_size(code).map(|bytes| decode::c_string(&bytes))
    }

    /// Makes a query whose answer is a list of pointers to C strings. Returns the strings
    /// themselves, each followed by a NUL.
    pub fn strings(&self, code: u32) -> Result<Vec<u8>, Failure> {
        const LONGEST: usize = 4096;
        let mut strings = Vec::new();
        for address in pointers(&self.of_any_size(code)?)? {
            // SAFETY: the driver promises a C string. If it is wrong, the worker dies in this
            // query.
            let string = unsafe { string_at(address, LONGEST) };
            strings.extend(
                string
                    .ok_or_else(|| Failure::malformed("a pointer in the list leads to no name"))?,
            );
            strings.push(0);
            if strings.len() > ANSWER_BYTES {
                return Err(Failure::too_large(strings.len()));
            }
        }
        Ok(strings)
    }

    /// Makes a query whose answer is an integer of `size` bytes.
    pub fn integer(&self, code: u32, size: usize) -> Result<u64, Failure> {
        decode::integer(&self.of_known_size(code, size)?)
            .ok_or_else(|| Failure::malformed("the answer is not an integer"))
    }

    /// Makes a query whose answer should have `size` bytes. It offers a buffer at once, since some
    /// drivers report size 0 when asked only for the size.
    pub(crate) fn of_known_size(&self, code: u32, size: usize) -> Result<Vec<u8>, Failure> {
        // Some drivers answer a 4-byte query in 8.
        let room = size.max(8);
        match self.read(code, room) {
            Ok((bytes, written)) if written > room => {
                Err(Failure::malformed(format!("the driver claims {written} bytes for {size}"))
                    .with_bytes(&bytes))
            }
            Ok((mut bytes, written)) => {
                bytes.truncate(if written == 0 { size } else { written });
                Ok(bytes)
            }
            // This error means both "no such query" and "wrong size". Asking for the size tells
            // which.
            Err(refusal) if refusal.code == Some(CL_INVALID_VALUE) => match self.size(code) {
                Ok(real) if real != 0 && real != room => self.exactly(code, real),
                _ => Err(refusal),
            },
            Err(failure) => Err(failure),
        }
    }

    /// Asks for the size, and then for the answer.
    pub(crate) fn of_any_size(&self, code: u32) -> Result<Vec<u8>, Failure> {
        match self.size(code) {
            Ok(size) => self.exactly(code, size),
            Err(failure) => Err(Failure { in_size_query: true, ..failure }),
        }
    }

    /// Reads exactly `size` bytes, whatever size the driver then reports.
    pub(crate) fn exactly(&self, code: u32, size: usize) -> Result<Vec<u8>, Failure> {
        // NVIDIA's and AMD's drivers fail the call for an empty list.
        if size == 0 {
            return Ok(Vec::new());
        }
        if size > ANSWER_BYTES {
            return Err(Failure::too_large(size));
        }
        Ok(self.read(code, size)?.0)
    }

    fn size(&self, code: u32) -> Result<usize, Failure> {
        let mut size = 0;
        check(self.0(code, 0, ptr::null_mut(), &mut size)?)?;
        Ok(size)
    }

    /// Offers a buffer of `room` bytes. Returns the whole buffer, and the number of bytes that the
    /// driver says it wrote.
    fn read(&self, code: u32, room: usize) -> Result<(Vec<u8>, usize), Failure> {
        let (mut buffer, mut written) = (Buffer::new(room), 0);
        let status = self.0(code, room, buffer.pointer(), &mut written)?;
        let bytes = buffer.contents()?.to_vec();
        check(status)?;
        Ok((bytes, written))
    }
}

/// The pointers that an answer holds. Bytes that are left over are ignored.
pub fn addresses(bytes: &[u8]) -> impl Iterator<Item = usize> {
    bytes.as_chunks().0.iter().map(|word| usize::from_ne_bytes(*word))
}

/// Like [`addresses`], but fails if bytes are left over.
pub fn pointers(bytes: &[u8]) -> Result<impl Iterator<Item = usize>, Failure> {
    if !bytes.len().is_multiple_of(size_of::<usize>()) {
        return Err(Failure::malformed(format!(
            "{} bytes are not a whole number of pointers",
            bytes.len()
        )));
    }
    Ok(addresses(bytes))
}

/// Copies a C string. Returns `None` for null, or if there is no NUL within `limit` bytes.
///
/// # Safety
/// `address` must be null, or lead to a C string or to `limit` readable bytes.
unsafe fn string_at(address: usize, limit: usize) -> Option<Vec<u8>> {
    let start = NonNull::new(ptr::with_exposed_provenance_mut::<u8>(address))?;
    // SAFETY: the caller vouches for each byte up to the NUL.
    let bytes = (0..limit).map(|offset| unsafe { start.add(offset).read_volatile() });
    let string: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
    (string.len() < limit).then_some(string)
}
