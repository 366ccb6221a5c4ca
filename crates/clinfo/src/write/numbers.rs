//! Formats numbers, sizes and dates as clinfo does with C's `printf` and `ctime`.

use clprobe_model::text;

/// The number as C's `%#x` writes it. Unlike Rust's `{:#x}`, that gives zero no `0x` prefix.
pub fn hex(number: u64) -> String {
    if number == 0 { "0".into() } else { format!("{number:#x}") }
}

/// A size with up to four significant digits, such as `79.18GiB`. A unit is used up to and
/// including 1024, so one mebibyte is `1024KiB`.
pub fn rounded_size(bytes: u64) -> String {
    let mut size = bytes as f64;
    let mut units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"].into_iter().peekable();
    while size > 1024.0 {
        size /= 1024.0;
        units.next();
    }
    let decimals = 3 - (size as u64).max(1).ilog10() as usize;
    let digits = format!("{size:.decimals$}");
    let digits =
        if decimals > 0 { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    format!("{digits}{}", units.peek().unwrap_or(&""))
}

/// The positions of the set bits, as ranges such as `0-3, 8`.
pub fn ranges(bits: u64) -> String {
    let set: Vec<u32> = (0..u64::BITS).filter(|bit| bits >> bit & 1 == 1).collect();
    let runs = set.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => text::join(run, ""),
    });
    text::join(runs, ", ")
}

/// A time in nanoseconds since 1970, in the format of C's `ctime` but always in UTC.
pub fn date(nanoseconds: u64) -> String {
    let time = jiff::Timestamp::from_nanosecond(nanoseconds.into()).unwrap_or_default();
    time.strftime("%a %b %e %H:%M:%S %Y").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_ranges_and_dates_are_written_as_clinfo_writes_them() {
        let sizes = [0, 1025, 1 << 20, 85_017_493_504, u64::MAX].map(rounded_size);
        assert_eq!(sizes, ["0B", "1.001KiB", "1024KiB", "79.18GiB", "16EiB"]);
        assert_eq!(ranges(0b1_0000_1111 | 1 << 63), "0-3, 8, 63");
        assert_eq!(date(1_633_346_617_151_404_433), "Mon Oct  4 11:23:37 2021");
    }
}
