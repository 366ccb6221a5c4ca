//! Draws the image formats that a device supports, for `--image-formats`.
//!
//! An OpenCL image format is a channel order, such as `RGBA`, and a data type, such as `FLOAT`. The
//! tables have a column for each order and a row for each type.

use clprobe_model::report::{Device, ImageFormat};
use indexmap::IndexSet;

use super::page::{BAD, DIM, PLAIN, Page};

/// The number of channel orders that fit in 80 columns.
const ORDERS_PER_TABLE: usize = 9;

/// Draws the device's formats, or the error from asking for them. It draws nothing if they were not
/// asked for.
pub fn draw(page: &mut Page, device: &Device) {
    let failure = device.answers.other_errors.get("image_formats");
    if device.image_formats.is_some() || failure.is_some() {
        page.title("Image formats (2D)");
    }
    match (device.image_formats.as_deref(), failure) {
        (Some([]), _) => page.paragraph(2, PLAIN, "none"),
        (Some(formats), _) => draw_tables(page, formats),
        (None, Some(failure)) => page.paragraph(2, BAD, &format!("error: {failure}")),
        (None, None) => {}
    }
}

fn draw_tables(page: &mut Page, formats: &[ImageFormat]) {
    let orders: IndexSet<&str> =
        formats.iter().map(|format| format.channel_order.as_str()).collect();
    let types: IndexSet<&str> = formats.iter().map(|format| format.data_type.as_str()).collect();
    let support = |order: &str, ty: &str| match formats
        .iter()
        .find(|format| format.channel_order == order && format.data_type == ty)
    {
        Some(ImageFormat { read_write: true, .. }) => "rw+",
        Some(ImageFormat { read: true, write: true, .. }) => "rw",
        Some(ImageFormat { read: true, .. }) => "r",
        Some(_) => "w",
        None => "-",
    };
    let orders: Vec<_> = orders.into_iter().collect();
    for orders in orders.chunks(ORDERS_PER_TABLE) {
        let heading: Vec<String> = [""].iter().chain(orders).map(|&order| order.into()).collect();
        let used = types.iter().filter(|ty| orders.iter().any(|order| support(order, ty) != "-"));
        let rows = used.map(|&ty| {
            [ty].into_iter()
                .chain(orders.iter().map(|order| support(order, ty)))
                .map(Into::into)
                .collect()
        });
        page.table(2, &heading, &rows.collect::<Vec<_>>(), &[]);
        page.gap();
    }
    page.paragraph(2, DIM, "r: a kernel can read it. w: it can write it. +: both in one kernel.");
}
