//! A reader for Biovision Hierarchy (BVH) motion capture.
//!
//! It takes any channel order, 0 to 6 channels per joint, several roots, names with spaces, any
//! line ends, spacing and letter case, and UTF-8, UTF-16 or Latin-1 text. Rotation channels
//! multiply in the order listed; a position channel replaces that component of the joint's offset.
//! Whole frames beyond the number announced are read too, with a warning.

use super::error::{Error, quoted};
use super::file::{self, check_size};
use super::motion::{Joint, Motion};
use super::rotation::{IDENTITY, Vector, about, mul};
use std::ops::RangeInclusive;
use std::path::Path;

/// The size of the largest file that is read.
pub const MAX_BYTES: usize = 256 << 20;
/// The most joints in a file.
pub const MAX_JOINTS: usize = 8192;
/// The most joints on the way from a root to a leaf.
pub const MAX_DEPTH: usize = 2048;
/// The most joints times frames. Each takes 56 bytes, however few channels the joint has.
pub const MAX_SAMPLES: usize = 1 << 24;
const MAX_CHANNELS_PER_JOINT: usize = 6;

/// Whether these contents start as those of a BVH file do.
pub fn is_bvh(bytes: &[u8]) -> bool {
    file::opening(bytes).to_ascii_uppercase().starts_with(b"HIERARCHY")
}

/// Reads a BVH file. A warning goes to standard error.
pub fn read(path: impl AsRef<Path>) -> Result<Motion, Error> {
    let path = path.as_ref();
    let parsed = file::load(path, MAX_BYTES).and_then(|bytes| parse_and_warn(&bytes));
    let (motion, warning) = parsed.map_err(|error| error.in_file(path))?;
    if let Some(warning) = warning {
        eprintln!("warning: {}", warning.in_file(path));
    }
    Ok(motion)
}

/// Reads the contents of a BVH file.
pub fn parse(bytes: &[u8]) -> Result<Motion, Error> {
    parse_and_warn(bytes).map(|(motion, _)| motion)
}

/// [`parse`], with any warning.
pub fn parse_and_warn(bytes: &[u8]) -> Result<(Motion, Option<Error>), Error> {
    check_size(bytes.len() as u64, MAX_BYTES)?;
    let text = file::text(bytes);
    // Old tools end a file with Ctrl-Z, or pad it with zeros.
    let mut words = Words { rest: text.trim_end_matches(['\0', '\x1a']).trim_end(), line: 1 };
    let (joints, channels) = hierarchy(&mut words)?;
    let (announced, frame_time) = motion_header(&mut words, joints.len(), channels.len())?;
    let values = frame_values(&mut words, announced..=MAX_SAMPLES / joints.len(), channels.len())?;
    let frames = values.len() / channels.len();
    let warning = (frames > announced).then(|| {
        Error::new(format!(
            "the header announces {announced} frames, but there are {frames}; all were read"
        ))
    });

    let mut rotations = vec![IDENTITY; frames * joints.len()];
    let mut translations = joints.iter().map(|j| j.offset).collect::<Vec<_>>().repeat(frames);
    for (frame, row) in values.chunks_exact(channels.len()).enumerate() {
        for (channel, &value) in channels.iter().zip(row) {
            let sample = frame * joints.len() + channel.joint;
            if channel.is_rotation {
                rotations[sample] = mul(rotations[sample], about(channel.axis, value.to_radians()));
            } else {
                translations[sample][channel.axis] = value;
            }
        }
    }
    Ok((Motion { joints, frame_time, rotations, translations }, warning))
}

#[derive(Clone, Copy, PartialEq)]
struct Channel {
    joint: usize,
    axis: usize,
    is_rotation: bool,
}

/// Reads up to and including `MOTION`. A loop rather than recursion, so depth costs no stack.
fn hierarchy(words: &mut Words) -> Result<(Vec<Joint>, Vec<Channel>), Error> {
    words.expect("HIERARCHY")?;
    let (mut joints, mut channels) = (Vec::<Joint>::new(), Vec::new());
    let mut open = Vec::new();
    loop {
        let parent: Option<usize> = open.last().copied();
        if words.accept(if parent.is_some() { "JOINT" } else { "ROOT" }) {
            if joints.len() == MAX_JOINTS {
                return Err(words.error(format!("more than the limit of {MAX_JOINTS} joints")));
            }
            if open.len() == MAX_DEPTH {
                return Err(
                    words.error(format!("joints nest deeper than the limit of {MAX_DEPTH}"))
                );
            }
            open.push(joints.len());
            joints.push(joint(words, joints.len(), parent, &mut channels)?);
        } else if let Some(parent) = parent {
            if words.accept("}") {
                open.pop();
            } else if words.accept("End") || words.accept("EndSite") {
                let tip = end_site(words)?;
                joints[parent].end_site.get_or_insert(tip);
            } else {
                let name = quoted(&joints[parent].name);
                return Err(words.expected(&format!("JOINT, End Site or the }} of joint {name}")));
            }
        } else if joints.is_empty() {
            return Err(words.expected("ROOT"));
        } else if words.accept("MOTION") {
            return Ok((joints, channels));
        } else {
            return Err(words.expected("MOTION or another ROOT"));
        }
    }
}

/// Reads a joint up to its children.
fn joint(
    words: &mut Words,
    index: usize,
    parent: Option<usize>,
    channels: &mut Vec<Channel>,
) -> Result<Joint, Error> {
    let name = words.label().to_owned();
    if name.is_empty() {
        return Err(words.expected("a joint's name"));
    }
    words.expect("{")?;
    let channels_come_first = channel_list(words, index, channels)?;
    let offset = offset(words)?;
    if !channels_come_first {
        channel_list(words, index, channels)?;
    }
    Ok(Joint { name, parent, offset, end_site: None })
}

fn end_site(words: &mut Words) -> Result<Vector, Error> {
    words.label();
    words.expect("{")?;
    let tip = offset(words)?;
    words.expect("}")?;
    Ok(tip)
}

fn offset(words: &mut Words) -> Result<Vector, Error> {
    words.expect("OFFSET")?;
    let mut component = || words.number("three numbers after OFFSET");
    Ok([component()?, component()?, component()?])
}

/// Reads a `CHANNELS` list if one is next, and says whether it was.
fn channel_list(words: &mut Words, joint: usize, all: &mut Vec<Channel>) -> Result<bool, Error> {
    const NAMES: [&str; 6] =
        ["Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation", "Zrotation"];
    if !words.accept("CHANNELS") {
        return Ok(false);
    }
    let count = words.count("the number of channels")?;
    if count > MAX_CHANNELS_PER_JOINT {
        let cause = format!("{count} channels, but a joint has at most {MAX_CHANNELS_PER_JOINT}");
        return Err(words.error(cause));
    }
    let first = all.len();
    for number in 1..=count {
        let Some(kind) = NAMES.iter().position(|name| words.accept(name)) else {
            return Err(words.expected(&format!("channel {number} of {count}, such as Xrotation")));
        };
        let channel = Channel { joint, axis: kind % 3, is_rotation: kind >= 3 };
        // A rotation axis may come again, as in the order Z X Z.
        if !channel.is_rotation && all[first..].contains(&channel) {
            return Err(words.error(format!("{} is listed twice", NAMES[kind])));
        }
        all.push(channel);
    }
    Ok(true)
}

/// The number of frames and the frame time.
fn motion_header(words: &mut Words, joints: usize, channels: usize) -> Result<(usize, f64), Error> {
    if channels == 0 {
        return Err(words.error("no joint has a channel, so there is no motion".into()));
    }
    words.expect("Frames")?;
    words.accept(":");
    let frames = words.count("the number of frames")?;
    if frames > MAX_SAMPLES / joints {
        return Err(words.error(format!(
            "{frames} frames of {joints} joints exceed the limit of {MAX_SAMPLES} joints times frames"
        )));
    }
    if !(words.accept("FrameTime") || words.accept("Frame") && words.accept("Time")) {
        return Err(words.expected("Frame Time"));
    }
    words.accept(":");
    let frame_time = words.number("the frame time in seconds")?;
    if frame_time <= 0.0 {
        return Err(words.error(format!("the frame time is {frame_time}, but must be positive")));
    }
    Ok((frames, frame_time))
}

/// Reads the rest of the file. Memory grows with what is there, not with what the header claims.
///
/// A frame may be wrapped over several lines, and a line may hold several whole frames. Anything
/// else is a row of the wrong length, which would shift every later value to another joint.
fn frame_values(
    words: &mut Words,
    frames: RangeInclusive<usize>,
    channels: usize,
) -> Result<Vec<f64>, Error> {
    let (announced, most) = frames.into_inner();
    let wrong_length = |line, before: usize, count| {
        let frame = before / channels + 1;
        let cause = format!("frame {frame} has {count} values, but there are {channels} channels");
        Error::at(line, cause)
    };
    let mut values = Vec::new();
    let mut frame_line = words.line;
    while !words.peek().is_empty() {
        let (line, before) = (words.line, values.len());
        let carried = before % channels;
        if carried == 0 {
            frame_line = line;
        }
        // One frame past the end is enough to see what is wrong with an endless line.
        while !words.peek().is_empty() && words.line == line && values.len() < (most + 1) * channels
        {
            values.push(words.number("a number")?);
        }
        let count = values.len() - before;
        if carried > 0 && carried + count > channels {
            return Err(wrong_length(frame_line, before, carried));
        }
        if count > channels && count % channels != 0 {
            return Err(wrong_length(line, before, count));
        }
        if values.len() > most * channels {
            let cause = format!("the frames exceed the limit of {MAX_SAMPLES} joints times frames");
            return Err(Error::at(line, cause));
        }
    }
    let (whole, part) = (values.len() / channels, values.len() % channels);
    match part {
        0 if whole.max(announced) == 0 => Err(words.error("the clip has no frames".into())),
        0 if whole >= announced => Ok(values),
        0 => Err(words.error(format!("the file ends after {whole} of {announced} frames"))),
        _ => Err(words.error(format!(
            "the file ends in frame {} of {announced}, after {part} of its {channels} values",
            whole + 1
        ))),
    }
}

/// The text as words. Braces and colons are words of their own, even without spaces around them.
struct Words<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Words<'a> {
    /// Moves to the next word and returns it, or "" at the end.
    fn peek(&mut self) -> &'a str {
        let (space, rest) = self.rest.split_at(self.rest.len() - self.rest.trim_start().len());
        // LF, CR LF and the CR CR LF of a twice-converted file are one line end; so is a lone CR.
        let count = |end| space.bytes().filter(|&byte| byte == end).count();
        self.line += if space.contains('\n') { count(b'\n') } else { count(b'\r') };
        self.rest = rest;
        let end = rest.find(|c: char| c.is_whitespace() || matches!(c, '{' | '}' | ':'));
        &rest[..end.map_or(rest.len(), |end| end.max(1))]
    }

    /// Takes the next word if `convert` accepts it.
    fn take<T>(&mut self, convert: impl Fn(&str) -> Option<T>) -> Option<T> {
        let word = self.peek();
        let value = convert(word)?;
        self.rest = &self.rest[word.len()..];
        Some(value)
    }

    fn accept(&mut self, keyword: &str) -> bool {
        self.take(|word| word.eq_ignore_ascii_case(keyword).then_some(())).is_some()
    }

    fn expect(&mut self, keyword: &str) -> Result<(), Error> {
        if self.accept(keyword) { Ok(()) } else { Err(self.expected(keyword)) }
    }

    fn count(&mut self, what: &str) -> Result<usize, Error> {
        self.take(|word| word.parse().ok()).ok_or_else(|| self.expected(what))
    }

    /// A number that stays finite when narrowed to `f32`.
    fn number(&mut self, what: &str) -> Result<f64, Error> {
        let in_range = |value: &f64| (*value as f32).is_finite();
        self.take(|word| word.parse().ok().filter(in_range)).ok_or_else(|| {
            let word = self.peek();
            let mut error = self.expected(what);
            if word.parse::<f64>().is_ok() {
                error.cause += ", which is not a finite single-precision value";
            } else if word.contains(',') {
                error.cause += "; write decimals with a point, and put only spaces between values";
            }
            error
        })
    }

    /// A name, which may hold spaces and colons: all up to the next `{` or line end.
    fn label(&mut self) -> &'a str {
        self.peek();
        let end = self.rest.find(['{', '\n', '\r']).unwrap_or(self.rest.len());
        let (label, rest) = self.rest.split_at(end);
        self.rest = rest;
        label.trim_end()
    }

    fn error(&self, cause: String) -> Error {
        Error::at(self.line, cause)
    }

    fn expected(&mut self, what: &str) -> Error {
        let found = match self.peek() {
            "" => "the file ends".to_owned(),
            word => format!("found {}", quoted(word)),
        };
        self.error(format!("expected {what}, but {found}"))
    }
}
