//! cbindgen's output as single declarations, each with the file that it came from.

use crate::declarations as rust;
use anyhow::{Context, Result};

/// A file of `src/ffi`.
pub struct Source {
    /// Such as `calls/averages`.
    pub name: String,
    /// The first line of its docs.
    pub title: String,
    items: Vec<rust::Declaration>,
}

impl Source {
    /// Whether the file is compiled with no feature but `capi`.
    pub fn is_of_kernels(&self) -> bool {
        let top = self.name.trim_start_matches("generated/").split('/').next();
        !matches!(top, Some("animation" | "cook" | "learned"))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Constant,
    Type,
    Function,
}

pub struct Declaration<'a> {
    pub kind: Kind,
    pub name: String,
    /// Its comment and its code.
    pub text: String,
    pub source: &'a Source,
    /// The type that it is printed after: a constant's own type, or the options of an `_init` call.
    pub follows: Option<String>,
}

impl Declaration<'_> {
    pub fn uses(&self, name: &str) -> bool {
        words(code(&self.text).as_str()).any(|word| word == name)
    }
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn code(text: &str) -> String {
    let is_code = |line: &&str| !line.trim_start().starts_with(['/', '*']);
    text.lines().filter(is_code).collect::<Vec<_>>().join("\n")
}

pub fn sources() -> Result<Vec<Source>> {
    let mut found = Vec::new();
    for file in crate::files::parse_all("src/ffi".as_ref())? {
        let rust::File { path, doc, items } = rust::of(&file)?;
        found.push(Source {
            name: path.trim_start_matches("src/ffi/").trim_end_matches(".rs").to_owned(),
            title: doc.lines().next().unwrap_or_default().trim_end_matches('.').to_owned(),
            items,
        });
    }
    Ok(found)
}

pub fn read<'a>(generated: &str, sources: &'a [Source]) -> Result<Vec<Declaration<'a>>> {
    let texts = generated.split("\n\n").map(str::trim).filter(|text| !text.is_empty());
    texts
        .map(|text| {
            declaration(text, sources).with_context(|| format!("no file declares:\n{text}"))
        })
        .collect()
}

fn declaration<'a>(text: &str, sources: &'a [Source]) -> Option<Declaration<'a>> {
    let code = code(text);
    let (kind, name) = match words(&code).next()? {
        "define" => (Kind::Constant, words(&code).nth(1)?),
        "typedef" => (Kind::Type, words(&code).next_back()?),
        _ => (Kind::Function, words(code.split_once('(')?.0).next_back()?),
    };
    let (source, item) = sources.iter().find_map(|source| {
        Some((source, source.items.iter().find(|item| item.public && item.name == name)?))
    })?;
    let follows = match kind {
        Kind::Constant => Some(item.r#type.as_str()).filter(|of| of.starts_with("qk_")),
        Kind::Function => name.strip_suffix("_init").filter(|of| of.ends_with("_options")),
        Kind::Type => None,
    };
    let follows = follows.map(str::to_owned);
    Some(Declaration { kind, name: name.to_owned(), text: compact(text), source, follows })
}

/// cbindgen spreads every comment over three lines or more. This joins those with one line of text.
fn compact(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let (mut rest, mut kept) = (&lines[..], Vec::new());
    while let [first, others @ ..] = rest {
        rest = others;
        match others {
            [only, last, after @ ..] if first.trim() == "/**" && last.trim() == "*/" => {
                kept.push(format!("{first}{} */", only.trim_start().trim_start_matches('*')));
                rest = after;
            }
            _ => kept.push((*first).to_owned()),
        }
    }
    kept.join("\n")
}
