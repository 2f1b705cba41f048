//! cbindgen's output as single declarations, each with the file that it came from.

use std::path::Path;

/// A file of `src/ffi`.
pub struct Source {
    /// Such as `calls/crowd`.
    pub name: String,
    /// The first line of its docs.
    pub title: String,
    text: String,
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
    /// The type that it is printed after: that of a constant, or the options that it sets.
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

pub fn sources(root: &Path) -> std::io::Result<Vec<Source>> {
    let (mut found, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir()? {
            let path = entry?.path();
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let text = std::fs::read_to_string(&path)?;
                let title = text.lines().find_map(|line| line.strip_prefix("//! "));
                let name = path.strip_prefix(root).unwrap_or(&path).with_extension("");
                found.push(Source {
                    name: name.to_string_lossy().replace('\\', "/"),
                    title: title.unwrap_or_default().trim_end_matches('.').to_owned(),
                    text,
                });
            }
        }
    }
    found.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(found)
}

pub fn read<'a>(generated: &str, sources: &'a [Source]) -> Result<Vec<Declaration<'a>>, String> {
    let texts = generated.split("\n\n").map(str::trim).filter(|text| !text.is_empty());
    texts
        .map(|text| declaration(text, sources).ok_or(format!("no file declares:\n{text}")))
        .collect()
}

fn declaration<'a>(text: &str, sources: &'a [Source]) -> Option<Declaration<'a>> {
    let code = code(text);
    let (kind, name, keywords) = match words(&code).next()? {
        "define" => (Kind::Constant, words(&code).nth(1)?, &["const"][..]),
        "typedef" => (Kind::Type, words(&code).next_back()?, &["struct", "type"][..]),
        _ => (Kind::Function, words(code.split_once('(')?.0).next_back()?, &["fn"][..]),
    };
    let (source, line) = sources.iter().find_map(|source| {
        let lines = source.text.lines().filter(|line| line.starts_with("pub "));
        let mut lines = lines.map(|line| words(line).collect::<Vec<_>>());
        let names_it = |pair: &[&str]| keywords.contains(&pair[0]) && pair[1] == name;
        Some((source, lines.find(|line| line.windows(2).any(names_it))?))
    })?;
    let follows = match kind {
        // The words are `pub const NAME type`.
        Kind::Constant => line.get(3).copied().filter(|of| of.starts_with("qk_")),
        Kind::Function => name.strip_suffix("_init").filter(|of| of.ends_with("_options")),
        Kind::Type => None,
    };
    let follows = follows.map(str::to_owned);
    Some(Declaration { kind, name: name.to_owned(), text: compact(text), source, follows })
}

/// Puts each comment of one line on one line.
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
