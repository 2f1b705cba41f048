//! What the compiler tells a newcomer who makes a common mistake.

use super::{SCRATCH, artifact};
use std::path::Path;
use std::process::Command;

/// The errors for a program whose `main` has this body.
fn errors(name: &str, body: &str) -> String {
    let library = artifact(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("libquatkern") && name.ends_with(".rlib")
    });
    let source = Path::new(SCRATCH).join(format!("{name}.rs"));
    let program =
        format!("use quatkern::*;\nfn main() {{\nlet k = Kernels::fastest();\n{body}\n}}");
    std::fs::write(&source, program).unwrap();
    let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
    rustc.args(["--edition=2024", "--emit=metadata", "--out-dir", SCRATCH]).arg(source);
    rustc.arg(format!("--extern=quatkern={}", library.display()));
    let output = rustc.arg("-L").arg(library.parent().unwrap()).output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_wrong_element_type_is_named_without_private_traits() {
    let mistakes = [
        ("input", "k.mean(&vec![[0.0f32; 3]], 1.0);", "`[f32; 3]`"),
        ("output", "k.normalize(&mut [0u8; 4], Quat::IDENTITY);", "`u8`"),
        ("shared", "k.normalize(&[Quat::IDENTITY], Quat::IDENTITY);", "pass `&mut`"),
        ("field", "struct S { q: u8 } let _: Quats = field!(&[S { q: 0 }], S, q);", "`u8`"),
    ];
    for (name, body, wanted) in mistakes {
        let told = errors(name, body);
        assert!(told.contains(wanted) && told.contains("`quatkern::Stored` lists"), "{told}");
        assert!(!told.contains("Storage"), "{told}");
    }
}

#[test]
fn options_on_another_thread_point_to_sync_options() {
    let body = "let options: AverageOptions = AverageMethod::Flerp.into();
        std::thread::scope(|s| { s.spawn(|| k.average(&[Quat::IDENTITY], 1.0, &options)); });";
    let told = errors("options", body);
    assert!(
        told.contains("quatkern::SyncOptions") && told.matches("error[").count() == 1,
        "{told}"
    );
}

#[test]
fn no_kind_of_view_crosses_threads() {
    let views = ["Quats", "QuatsMut", "Grid<Quat>", "GridMut<Quat>", "clip::Indices"];
    let body = views.map(|view| format!("send::<{view}>();\nsync::<{view}>();\n")).concat();
    let told = errors("views", &format!("fn send<T: Send>() {{}} fn sync<T: Sync>() {{}}\n{body}"));
    assert_eq!(told.matches("error[E0277]").count(), 2 * views.len(), "{told}");
}
