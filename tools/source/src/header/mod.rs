//! Writes `quatkern.h`: cbindgen's declarations in chapters, between the templates of `src/ffi/header`.

mod chapters;
mod declarations;

use anyhow::Result;
use std::fs::read_to_string;

pub fn generate() -> Result<String> {
    let sources = declarations::sources()?;
    let arranged = chapters::arrange(declarations::read(&from_cbindgen()?, &sources)?);
    let part = |name| read_to_string(format!("src/ffi/header/{name}.h"));
    let template = part("views")? + "\n" + &part("poses")?;
    let views = [("read", "", "const "), ("write", "_mut", "")].map(|(verb, suffix, qualifier)| {
        template.replace("$VERB", verb).replace("$MUT", suffix).replace("$CONST", qualifier)
    });
    Ok(part("preamble")?
        .replace("$CONTENTS", &arranged.contents)
        .replace("$KERNEL_CHAPTERS", &arranged.kernels)
        .replace("$ANIMATION_CHAPTERS", &arranged.animation)
        .replace("$ANIMATION_HELPERS", part("animation")?.trim_end())
        .replace(
            "$KERNEL_HELPERS",
            part("helpers")?.replace("$VIEWS", &views.join("\n")).trim_end(),
        ))
}

/// The declarations alone, with blank lines between them.
fn from_cbindgen() -> Result<String> {
    // The helpers need these types, whether or not an export takes them.
    let views = ["quat_grid", "vec3_grid", "float_grid", "matrix_grid", "transforms", "poses"];
    let include =
        views.iter().flat_map(|view| [format!("qk_{view}"), format!("qk_{view}_mut")]).collect();
    let config = cbindgen::Config {
        language: cbindgen::Language::C,
        no_includes: true,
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
    Ok(String::from_utf8(bytes)?)
}
