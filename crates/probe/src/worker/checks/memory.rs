//! Checks the kinds of memory other than plain buffers: images, and shared virtual memory (SVM),
//! which has the same addresses on the device and on the host.

use clprobe_model::report::{Feature, Stage};

use super::bench::{Bench, UNWRITTEN, Width};
use super::results::{Verdict, compare, random_words};
use crate::sys::opencl::launch::{Argument, Range};

/// Checks reading and writing an image. The kernel moves the picture one pixel to the left, and
/// reverses the channels of each pixel.
pub fn images(bench: &mut Bench) -> Verdict {
    const WIDTH: usize = 32;
    const PIXELS: usize = WIDTH * 16;
    let kernel = bench.build(Feature::Images, include_str!("kernels/images.cl"))?;
    // A pixel has four channels of one byte.
    let pixels = random_words(PIXELS);
    let output = bench.stage(Stage::Run, || {
        let input = bench.context.image(WIDTH, &Width::Bits32.pack(&pixels))?;
        let output = bench.context.image(WIDTH, &[UNWRITTEN; 4 * PIXELS])?;
        let arguments = [Argument::Image(&input), Argument::Image(&output)];
        bench.queue.launch(kernel, &arguments, Range::of(PIXELS))?;
        Ok(output)
    })?;
    let bytes = bench.stage(Stage::Read, || bench.queue.read_image(&output))?;
    compare(&Width::Bits32.unpack(&bytes), |index| {
        let (x, y) = (index % WIDTH, index / WIDTH);
        let source = pixels[y * WIDTH + (x + 1).min(WIDTH - 1)];
        (format!("the pixel at {x}, {y}"), (source as u32).swap_bytes().into())
    })
}

/// Checks shared virtual memory. The kernel follows pointers that the host stored, which only a
/// shared address space allows.
pub(crate) fn svm(bench: &mut Bench) -> Verdict {
    const COUNT: usize = 256;
    let width = if bench.claims.address_bits == 32 { Width::Bits32 } else { Width::Bits64 };
    // The memory has three parts of this size: numbers, pointers to them, and the results.
    let part = COUNT * width as usize;
    let kernel = bench.build(Feature::Svm, include_str!("kernels/svm.cl"))?;
    let numbers = random_words(COUNT);
    let memory = bench.stage(Stage::Run, || {
        let memory = bench.context.shared_memory(3 * part)?;
        let address_of = |index: usize| (memory.address() + index * width as usize) as u64;
        let pointers: Vec<u64> = (0..COUNT).rev().map(address_of).collect();
        let contents =
            [width.pack(&numbers), width.pack(&pointers), vec![UNWRITTEN; part]].concat();
        bench.queue.with_mapped(&memory, |bytes| bytes.copy_from_slice(&contents))?;
        bench.queue.launch(kernel, &[Argument::Shared(&memory)], Range::of(COUNT))?;
        Ok(memory)
    })?;
    let read = |bytes: &mut [u8]| width.unpack(&bytes[2 * part..]);
    let results = bench.stage(Stage::Read, || bench.queue.with_mapped(&memory, read))?;
    compare(&results, |index| {
        (format!("the number behind pointer {index}"), numbers[COUNT - 1 - index])
    })
}
