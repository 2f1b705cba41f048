//! Notes whether the build is optimised, and with the `header` feature generates `quatkern.h`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Forced inlining without optimisation gives every temporary its own stack slot.
    println!("cargo::rustc-check-cfg=cfg(unoptimized)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimized");
    }
    #[cfg(feature = "header")]
    generate_header().expect("quatkern.h could not be generated");
}

#[cfg(feature = "header")]
fn generate_header() -> Result<(), Box<dyn std::error::Error>> {
    use std::fs::read_to_string;

    println!("cargo::rerun-if-changed=src/ffi");
    let template = read_to_string("src/ffi/header/views.h")?
        + "\n"
        + &read_to_string("src/ffi/header/poses.h")?;
    let views = [("read", "", "const "), ("write", "_mut", "")].map(|(verb, suffix, qualifier)| {
        template.replace("$VERB", verb).replace("$MUT", suffix).replace("$CONST", qualifier)
    });
    let helpers = read_to_string("src/ffi/header/helpers.h")?.replace("$VIEWS", &views.join("\n"));
    // The helpers need these types, whether or not an export takes them.
    let views = ["quat_grid", "vec3_grid", "float_grid", "matrix_grid", "transforms", "poses"];
    let include =
        views.iter().flat_map(|view| [format!("qk_{view}"), format!("qk_{view}_mut")]).collect();
    let config = cbindgen::Config {
        language: cbindgen::Language::C,
        header: Some(read_to_string("src/ffi/header/preamble.h")?),
        trailer: Some(helpers),
        include_guard: Some("QUATKERN_H".into()),
        no_includes: true,
        sys_includes: vec!["stddef.h".into(), "stdint.h".into()],
        cpp_compat: true,
        usize_is_size_t: true,
        style: cbindgen::Style::Type,
        export: cbindgen::ExportConfig { include, ..Default::default() },
        tab_width: 4,
        ..Default::default()
    };
    // Parsing only this module keeps the rest of the crate's constants out of the header.
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate()?;
    let mut bytes = Vec::new();
    bindings.write(&mut bytes);
    let mut header = String::from_utf8(bytes)?;
    add_titles(&mut header, "src/ffi".as_ref())?;
    std::fs::write(std::path::Path::new(&std::env::var("OUT_DIR")?).join("quatkern.h"), header)?;
    Ok(())
}

/// Heads the calls of each file, which cbindgen keeps together, with the first line of its docs.
#[cfg(feature = "header")]
fn add_titles(header: &mut String, folder: &std::path::Path) -> std::io::Result<()> {
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            add_titles(header, &path)?;
            continue;
        }
        let source = std::fs::read_to_string(path)?;
        let section = || {
            let title = source.lines().find_map(|line| line.strip_prefix("//! "))?;
            let (_, exports) = source.split_once("extern \"C\" fn ")?;
            let first = &exports[..=exports.find('(')?];
            // A declaration starts in the first column, and a mention in a comment does not.
            let declares = |line: &&str| !line.starts_with(' ') && line.contains(first);
            let declaration = header.find(header.lines().find(declares)?)?;
            Some((header[..declaration].rfind("\n\n")?, title.trim_end_matches('.')))
        };
        if let Some((start, title)) = section() {
            header.insert_str(start, &format!("\n\n/* ==== {title} ==== */"));
        }
    }
    Ok(())
}
