//! Keeping a file of one message from being cut into records when no option gives its framing.

use file_listing::InputFile;
use nativesource::{Result, ensure};

use crate::layout::Layout;
use crate::records::Records;
use crate::settings::Framing;
use crate::tree::Tree;
use crate::window::{WINDOW_BYTES, Window};
use crate::wire::{DELIMITED, END_GROUP, MAX_MESSAGE_BYTES, MAX_VARINT_BYTES, START_GROUP};

/// How well a file passes for one message.
enum Fit {
    Malformed,
    WithUnknownFields,
    Exact,
}

pub fn check(file: &InputFile, layout: &Layout) -> Result<()> {
    if layout.settings.framing != Framing::Unstated {
        return Ok(());
    }
    let is_delimited = match fit_as_one_message(Window::new(file), layout)? {
        Fit::Malformed => true,
        // Records that are few, or all alike, do this by chance: their lengths pass for tags.
        Fit::WithUnknownFields => starts_with_exact_records(file, layout)?,
        Fit::Exact => false,
    };
    ensure!(
        is_delimited,
        "it can be read as a single {}: set the option 'framing' to 'single' if it is one, \
         or to 'delimited' if it holds messages that each come after their length",
        layout.message().full_name
    );
    Ok(())
}

/// Most delimited files prove malformed within a few bytes. An empty file is taken for no records.
fn fit_as_one_message(mut window: Window, layout: &Layout) -> Result<Fit> {
    if !(1..=MAX_MESSAGE_BYTES).contains(&window.size()) {
        return Ok(Fit::Malformed);
    }
    // Only a short file is likely to pass by chance, so only that is examined to its full depth.
    if window.size() <= WINDOW_BYTES as u64 {
        let bytes = window.peek(WINDOW_BYTES)?.bytes();
        if Tree::parse(&layout.pool, layout.message(), bytes).is_err() {
            return Ok(Fit::Malformed);
        }
    }
    let (mut fit, mut open_groups) = (Fit::Exact, 0);
    while window.remaining() > 0 {
        let mut input = window.peek(2 * MAX_VARINT_BYTES)?;
        let Ok(tag @ 8..) = input.short_varint() else {
            return Ok(Fit::Malformed);
        };
        match layout.message().field(tag >> 3) {
            _ if open_groups > 0 => {}
            Some(field) if field.accepts(tag) => {}
            Some(_) => return Ok(Fit::Malformed),
            None => fit = Fit::WithUnknownFields,
        }
        let payload = match tag & 7 {
            DELIMITED => input.short_varint(),
            START_GROUP => {
                open_groups += 1;
                Ok(0)
            }
            END_GROUP if open_groups > 0 => {
                open_groups -= 1;
                Ok(0)
            }
            wire_type => input.number(wire_type).map(|_| 0),
        };
        match payload.map(|payload| input.position() as u64 + u64::from(payload)) {
            Ok(length) if length <= window.remaining() => window.skip(length)?,
            _ => return Ok(Fit::Malformed),
        }
    }
    Ok(if open_groups == 0 {
        fit
    } else {
        Fit::Malformed
    })
}

/// Whether the first records are whole and well-formed, and have only fields that their type declares.
fn starts_with_exact_records(file: &InputFile, layout: &Layout) -> Result<bool> {
    let mut records = Records::new(file, Framing::Delimited);
    while records.position() < WINDOW_BYTES as u64 {
        let body = match records.next_frame() {
            Ok(Some(frame)) => records.body(frame)?,
            Err(error) if error.is::<std::io::Error>() => return Err(error),
            end => return Ok(end.is_ok()),
        };
        let tree = Tree::parse(&layout.pool, layout.message(), body.bytes());
        if !tree.is_ok_and(|tree| !tree.has_unknown_fields) {
            return Ok(false);
        }
    }
    Ok(true)
}
