//! The registers through which a system call is changed.

use std::io;

use crate::sys::ptrace::{Registers, Tracee};

/// The place of each register that matters, in the processor's `user_regs_struct`.
pub struct Processor {
    /// Its `AUDIT_ARCH_` value.
    pub architecture: u32,
    /// The register from which a restarted call takes its number.
    number: usize,
    /// All but the first, which is a descriptor that never changes.
    arguments: [usize; 5],
    result: usize,
    program_counter: usize,
}

/// x86-64 and AArch64.
pub static PROCESSORS: [Processor; 2] = [
    Processor {
        architecture: 0xC000_003E,
        number: 15,
        arguments: [13, 12, 7, 9, 8],
        result: 10,
        program_counter: 16,
    },
    Processor {
        architecture: 0xC000_00B7,
        number: 8,
        arguments: [1, 2, 3, 4, 5],
        result: 0,
        program_counter: 32,
    },
];

impl Processor {
    pub fn set_call(&self, registers: &mut Registers, number: u64, arguments: [u64; 5]) {
        registers[self.number] = number;
        for (place, value) in self.arguments.into_iter().zip(arguments) {
            registers[place] = value;
        }
    }

    /// Undoes `set_call`, and the step back with which the kernel begins a restart.
    pub fn restore(&self, registers: &mut Registers, original: &Registers) {
        for place in self.arguments.into_iter().chain([self.number, self.program_counter]) {
            registers[place] = original[place];
        }
    }

    /// Gives the thread these registers, with this as the result of its call.
    pub fn set_result(
        &self,
        tracee: Tracee,
        mut registers: Registers,
        result: i64,
    ) -> io::Result<()> {
        registers[self.result] = result.cast_unsigned();
        tracee.set_registers(registers)
    }
}
