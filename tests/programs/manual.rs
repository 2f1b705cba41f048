//! Every snippet in the README and in `docs/` is compiled.

use super::{ROOT, SCRATCH};
use std::path::Path;

struct Snippet {
    page: String,
    language: String,
    code: String,
}

fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

fn snippets() -> Vec<Snippet> {
    let files = Path::new(ROOT).join("docs").read_dir().unwrap();
    let names = files.map(|file| format!("docs/{}", file.unwrap().file_name().display()));
    let mut found = Vec::new();
    for page in names.filter(|name| name.ends_with(".md")).chain(["README.md".to_owned()]) {
        for block in read(&page).split("```").skip(1).step_by(2) {
            let (language, code) = block.split_once('\n').unwrap();
            let (language, code) = (language.trim().to_owned(), code.to_owned());
            found.push(Snippet { page: page.clone(), language, code });
        }
    }
    found
}

#[test]
fn no_snippet_is_left_out_of_the_tests() {
    let rust_pages = read("src/lib.rs") + &read("cli/src/lib.rs");
    for Snippet { page, language, .. } in snippets() {
        match language.as_str() {
            "rust" | "rust,no_run" => assert!(
                rust_pages.contains(&format!("../{page}\"")),
                "add {page} to `Manual` in src/lib.rs, which makes doctests of its Rust"
            ),
            "cmake" => assert_eq!(page, "docs/c-and-cpp.md", ".ci builds only that page's CMake"),
            "python" => assert_eq!(page, "docs/python.md", "pytest runs only that page's Python"),
            "c" | "cpp" | "sh" | "text" | "toml" => {}
            _ => panic!("{page} has a block of `{language}`, which nothing compiles"),
        }
    }
}

/// Compiles each wanted snippet by itself, and runs those that are programs.
#[cfg(unix)]
fn build_c_and_cpp(name: &str, flags: &[&str], wanted: impl Fn(&str) -> bool) {
    use super::{archive, printed_by};
    use std::process::Command;

    let mut built = 0;
    for Snippet { page, language, code } in snippets() {
        let (compiler, standard) = match language.as_str() {
            "c" if wanted(&code) => ("cc", "-std=c99"),
            "cpp" if wanted(&code) => ("c++", "-std=c++17"),
            _ => continue,
        };
        built += 1;
        let program = Path::new(SCRATCH).join(format!("{name}-{built}"));
        let source = program.with_extension(&language);
        std::fs::write(&source, format!("#line 1 \"a snippet of {page}\"\n{code}")).unwrap();
        let mut compile = Command::new(compiler);
        compile.current_dir(ROOT).arg(&source).args(flags);
        compile.args([standard, "-Wall", "-Wextra", "-pedantic", "-Werror", "-Iinclude"]);
        if code.contains("int main(") {
            compile.arg(archive()).args(["-lpthread", "-ldl", "-lm", "-o"]).arg(&program);
            printed_by(&mut compile);
            printed_by(&mut Command::new(program));
        } else {
            printed_by(compile.arg("-fsyntax-only"));
        }
    }
    assert!(built > 0);
}

#[cfg(unix)]
fn needs_other_libraries(code: &str) -> bool {
    code.contains("<Eigen/") || code.contains("<glm/")
}

#[test]
#[cfg(unix)]
fn the_c_and_cpp_snippets_compile_and_their_programs_run() {
    build_c_and_cpp("snippet", &[], |code| !needs_other_libraries(code));
}

#[test]
#[cfg(unix)]
#[ignore = "needs Eigen and GLM"]
fn the_snippets_with_eigen_and_glm_compile() {
    build_c_and_cpp("interop", &["-isystem", "/usr/include/eigen3"], needs_other_libraries);
}
