//! A method that nothing calls could pass its arguments in the wrong order.

use std::path::Path;

/// The text of each file with this extension in a folder of the project, at any depth.
fn sources(folder: impl AsRef<Path>, extension: &str) -> Vec<String> {
    let mut texts = Vec::new();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            texts.extend(sources(&path, extension));
        } else if path.extension().is_some_and(|found| found == extension) {
            texts.push(std::fs::read_to_string(path).unwrap());
        }
    }
    texts
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Each export that takes a back end, with the name of its method in `qk::Kernels`.
fn methods() -> Vec<(&'static str, &'static str)> {
    let header: Vec<_> = words(include_str!("../../include/quatkern.h")).collect();
    let method = |three_words: &[&'static str]| {
        let [export, "qk_backend", "backend"] = *three_words else { return None };
        let name = match export.strip_prefix("qk_")? {
            "backend_name" => "name",
            overload if overload.starts_with("copy_") => "copy",
            name => name.trim_end_matches("_f64"),
        };
        Some((export, name))
    };
    header.windows(3).filter_map(method).collect()
}

#[test]
fn every_hand_written_method_of_kernels_is_called() {
    let generated = sources("include/quatkern/generated", "inc").concat();
    let programs = sources("tests", "cpp").concat();
    let mut uncalled = methods();
    assert!(uncalled.contains(&("qk_mul", "mul")) && uncalled.contains(&("qk_blend", "blend")));
    uncalled.retain(|(export, name)| {
        !programs.contains(&format!(".{name}(")) && !words(&generated).any(|word| word == *export)
    });
    assert!(uncalled.is_empty(), "add calls to tests/linking/header.cpp for {uncalled:?}");
}
