//! The script that tells one copy of the test driver what to answer and how to misbehave.
//!
//! The script is a text file beside the library, whose name is the library's with `.capture` added:
//! `a.so` reads `a.so.capture`. The files `tests/fixtures/*.capture` are scripts that hold real
//! drivers' answers. A test usually takes one of those and appends a few lines, with the helpers in
//! `tests/cli/support/scripts.rs`.
//!
//! This script has a platform named "A" with one GPU, and crashes when it builds a program:
//!
//! ```text
//! platform
//! 0x0902 4100
//! device
//! 0x1000 0400000000000000
//! fault build segfault
//! ```
//!
//! Words are separated by white space. Blank lines, and lines that start with `#`, are ignored. A
//! line that fits none of the forms below makes the driver panic as it is loaded. An empty script
//! is valid, and gives a driver that has no platform.
//!
//! # Objects
//!
//! | Line | Meaning |
//! |---|---|
//! | `platform` | Starts a platform |
//! | `device` | Starts a device of the latest platform |
//! | `offline-device` | Starts a device that only a context with AMD's "offline devices" property lists |
//!
//! # Answers
//!
//! A *query* asks a platform or a device for one parameter, which a numeric code names. An answer
//! line belongs to the latest object. A later line for the same code replaces an earlier one. A
//! query without a line fails with `CL_INVALID_VALUE`, except that the driver works out
//! `CL_DEVICE_PLATFORM` itself.
//!
//! | Line | Meaning |
//! |---|---|
//! | `0x102B 6100` | The query 0x102B returns these bytes, which are in hexadecimal |
//! | `0x102B -` | The query succeeds, and returns no bytes |
//! | `0x102B !-5` | The query fails with the OpenCL error -5 |
//!
//! The bytes are those that a driver returns on x86-64. So numbers are little-endian, and a string
//! ends in `00`. On a 32-bit target the parser narrows the answers that are as wide as a pointer.
//!
//! A script cannot hold addresses, so two kinds of answer are written differently. A device handle
//! is written as an 8-byte number: the device's index in its platform plus one, or 0 for null. A
//! list of pointers to strings is written as the strings themselves, each ending in `00`.
//!
//! `tests/cli/support/scripts.rs` lists the codes and the errors that the tests use most.
//!
//! # Settings
//!
//! These lines apply to the whole driver, wherever they stand.
//!
//! | Line | Meaning |
//! |---|---|
//! | `fault STEP KIND [NUMBER] [CONDITION...]` | Misbehave. `faults.rs` lists the words |
//! | `log` | Append `PROCESS_ID STEP` to a log at each step that `faults.rs` lists. `a.so` writes `a.so.log` |
//! | `mark` | Set a variable when loaded, which triggers other drivers' faults that say `beside` |
//! | `icd2` | Offer version 2.0 of the ICD interface (`cl_khr_icd`) in place of version 1 |
//! | `whole` | Offer no ICD interface. The library is then a whole OpenCL library that no loader can use |
//! | `null-slot N` | Leave entry N of the dispatch table null. `api.rs` gives the numbers |

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::faults::Fault;

/// The codes of the queries whose answers consist of pointer-sized elements.
const POINTER_SIZED: &[u32] = &[
    0x403C, 0x1004, 0x1005, 0x1011, 0x1012, 0x1013, 0x1014, 0x1015, 0x1017, 0x1025, 0x1040, 0x1041,
    0x1042, 0x1044, 0x1046, 0x1049, 0x104D, 0x1054, 0x1067, 0x12AC, 0x4030, 0x4031, 0x4039, 0x4054,
    0x4089, 0x40A0, 0x40A1, 0x4108, 0x417E, 0x417F, 0x4211, 0x4212, 0x10020,
];
/// `CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL`. Its answer is an array of 84-byte structs, whose
/// padding depends on the target.
const QUEUE_FAMILIES: u32 = 0x418B;

/// The script of this copy of the library. Each process reads it once.
pub static SCRIPT: LazyLock<Script> = LazyLock::new(|| {
    let path = crate::system::own_file(".capture");
    parse(&std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}")))
});

/// One object's answers by query code. Each is the bytes to return, or an OpenCL error code.
pub type Answers = HashMap<u32, Result<Vec<u8>, i32>>;

#[derive(Default)]
pub struct Script {
    /// The platforms and devices in the script's order, so each platform comes before its devices.
    pub objects: Vec<(Role, Answers)>,
    pub faults: Vec<Fault>,
    pub interface: Interface,
    /// The index of the dispatch entry to leave null.
    pub null_slot: Option<usize>,
    /// Whether the script has the line `mark`.
    pub marks: bool,
    /// Whether the script has the line `log`.
    pub logs: bool,
}

/// Which kind of object a section of the script describes.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Platform,
    Device,
    OfflineDevice,
}

/// How a caller reaches the driver's functions.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Interface {
    /// Through the dispatch table, as in version 1 of the ICD interface.
    #[default]
    Icd,
    /// By asking for each function by name, as in version 2.0 of the ICD interface.
    Icd2,
    /// Through the library's exports, without a loader.
    Whole,
}

fn parse(text: &str) -> Script {
    let mut script = Script::default();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            ["platform"] => script.objects.push((Role::Platform, Answers::new())),
            ["device"] => script.objects.push((Role::Device, Answers::new())),
            ["offline-device"] => script.objects.push((Role::OfflineDevice, Answers::new())),
            ["icd2"] => script.interface = Interface::Icd2,
            ["whole"] => script.interface = Interface::Whole,
            ["mark"] => script.marks = true,
            ["log"] => script.logs = true,
            ["null-slot", slot] => script.null_slot = slot.parse().ok(),
            ["fault", step, kind, ref rest @ ..] => {
                script.faults.push(Fault::new(step, kind, rest))
            }
            [code, answer] => {
                let code = u32::from_str_radix(&code[2..], 16).unwrap();
                let answer = match answer.strip_prefix('!') {
                    Some(error) => Err(error.parse().unwrap()),
                    None => Ok(to_native_layout(
                        code,
                        hex::decode(answer.trim_start_matches('-')).unwrap(),
                    )),
                };
                script.objects.last_mut().unwrap().1.insert(code, answer);
            }
            _ => panic!("bad line: {line}"),
        }
    }
    script
}

/// Converts an answer from x86-64's layout to this target's, by dropping the last bytes of each
/// element. On a 64-bit target nothing changes.
fn to_native_layout(code: u32, bytes: Vec<u8>) -> Vec<u8> {
    let (script_size, native_size) = if code == QUEUE_FAMILIES {
        (88, 84_usize.next_multiple_of(align_of::<u64>()))
    } else if POINTER_SIZED.contains(&code) {
        (8, size_of::<usize>())
    } else {
        return bytes;
    };
    bytes
        .chunks(script_size)
        .flat_map(|element| element.iter().take(native_size))
        .copied()
        .collect()
}
