//! Reads `clinfo -l --raw`, whose lines are only `P: platform` and `P.D: device`.

/// The same list as `clinfo -l` prints it. Without a device, it could be any numbered list.
pub fn with_labels(text: &str) -> Option<String> {
    let is_number = |word: &str| word.parse::<usize>().is_ok();
    let (mut labelled, mut platform, mut has_device) = (String::new(), None, false);
    for line in text.lines() {
        let (number, name) = line.split_once(": ").unwrap_or_default();
        let line = match number.split_once('.') {
            None if is_number(number) => {
                platform = Some(number);
                format!("Platform #{number}: {name}")
            }
            Some((own, device)) if Some(own) == platform && is_number(device) => {
                has_device = true;
                format!("Device #{device}: {name}")
            }
            _ => line.into(),
        };
        labelled += &line;
        labelled.push('\n');
    }
    has_device.then_some(labelled)
}
