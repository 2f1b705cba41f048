//! C++ that would dangle or scramble its data does not compile, and its correction does.

use super::{ROOT, SCRATCH};
use std::path::Path;
use std::process::Command;

/// A statement with a mistake, the same statement corrected, and words of the compiler's error.
type Mistake = (&'static str, &'static str, &'static str);

/// The mistakes share one file, since the headers take most of the time. Each has a function and a
/// file name of its own, and the types that it uses, so that no other can cause its error.
fn assert_refused(name: &str, declarations: &str, flags: &[&str], mistakes: &[Mistake]) {
    let compile = |statements: Vec<&str>| {
        let mut text = format!("#include <quatkern.hpp>\n#include <vector>\n{declarations}\n");
        for (index, statement) in statements.iter().enumerate() {
            text += &format!("#line 1 \"case{index}.\"\nvoid f{index}() {{ {statement} }}\n");
        }
        let source = Path::new(SCRATCH).join(format!("{name}.cpp"));
        std::fs::write(&source, text).unwrap();
        let mut compiler = Command::new("c++");
        compiler.current_dir(ROOT).args(["-std=c++17", "-fsyntax-only", "-w", "-Iinclude"]);
        let output = compiler.args(flags).arg(source).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let (compiled, told) = compile(mistakes.iter().map(|mistake| mistake.1).collect());
    assert!(compiled, "{told}");
    let (_, told) = compile(mistakes.iter().map(|mistake| mistake.0).collect());
    for (index, (wrong, _, words)) in mistakes.iter().enumerate() {
        assert!(told.contains(&format!("case{index}.")), "this compiles: {wrong}");
        assert!(told.contains(words), "{wrong}\n{told}");
    }
}

#[test]
fn what_would_dangle_does_not_compile() {
    let declarations = "
        using Quat = std::array<float, 4>;
        using Clips = std::vector<const qk_clip *>;
        Clips clips; std::vector<Quat> quats; std::vector<float> times;
        extern qk::Layer layer, layers[2]; qk::Skeleton skeleton; qk::Clip clip;
        qk::PoseBuffer buffer; qk::Crowd crowd; std::vector<char> scratch;";
    let mistakes = [
        (
            "qk::playback(Clips(1), {}, qk::floats(times));",
            "qk::playback(clips, {}, qk::floats(times));",
            "qk::Span<const qk_clip",
        ),
        (
            "qk::playback(std::array<const qk_clip *const, 1>{}, {}, qk::floats(times));",
            "(void)qk::Cycles().create(Clips(1));",
            "qk::Span<const qk_clip",
        ),
        (
            "qk::xyzw(qk::Span<const Quat>(std::vector<Quat>(2)));",
            "qk::xyzw(qk::Span<const Quat>(quats));",
            "no matching",
        ),
        ("qk::xyzw(std::initializer_list<Quat>{{}});", "qk::xyzw(quats);", "would dangle"),
        (
            "qk::Layers stored = {layer, layer};",
            "(void)qk::Kernels().animate({}, skeleton, {layer, layer}, scratch);",
            "qk::Layers",
        ),
        ("qk::Layers stored = {layer};", "qk::Layers stored = layers;", "qk::Layers"),
        (
            "qk::Layers stored = std::vector<qk::Layer>();",
            "(void)qk::Kernels().animate({}, skeleton, std::vector<qk::Layer>(), scratch);",
            "qk::Layers",
        ),
        (
            "qk::Floats half = qk::Numbers(0.5f);",
            "(void)qk::Kernels().pow(qk::xyzw(quats), qk::xyzw(quats), 0.5f);",
            "qk::Numbers",
        ),
        ("qk::floats(0.5f);", "static float time; qk::floats(time);", "name the value first"),
        ("qk::Clip().get();", "clip.get();", "deleted"),
        ("qk::PoseBuffer().poses();", "buffer.poses();", "deleted"),
        (
            "(void)crowd.create({}, qk::Skeleton(), layers);",
            "(void)crowd.create({}, skeleton, layers);",
            "deleted",
        ),
    ];
    assert_refused("dangling", declarations, &[], &mistakes);
}

#[test]
fn a_view_that_contradicts_a_plain_type_does_not_compile() {
    let declarations = "
        struct RealFirst { float w, x, y, z; } real_first[1];
        struct Vec4 { float x, y, z, w; } vectors[1];
        float unnamed[1][4]; double pairs[1][2]; std::array<int, 3> integers[1];
        std::vector<double> numbers; double wide[1][4]; struct Named { double x, y, z, w; } named[1];";
    let mistakes = [
        ("qk::xyzw(real_first);", "qk::quats(real_first); qk::wxyz(vectors);", "real part first"),
        ("qk::quats(unnamed);", "qk::wxyz(unnamed);", "where its real part is"),
        ("qk::xyzw<float>(pairs);", "qk::xyzw(unnamed);", "components of another type"),
        ("qk::xyzw(pairs);", "qk::xyzw(wide); qk::quats(named); qk::xyz(named);", "has four"),
        ("qk::floats<float>(wide[0]);", "qk::floats<double>(wide[0]);", "numbers of another type"),
        ("qk::xyz(numbers);", "qk::xyz(wide[0]);", "has three components"),
        ("qk::xyz(integers);", "qk::xyz(vectors);", "components of another type"),
    ];
    assert_refused("plain", declarations, &[], &mistakes);
}

#[test]
#[ignore = "needs Eigen and GLM"]
fn a_view_that_contradicts_eigen_or_glm_does_not_compile() {
    let declarations = "
        #include <Eigen/Geometry>
        #include <glm/gtc/quaternion.hpp>
        glm::quat glm_quats[1]; glm::mat3x4 glm_3x4[1]; Eigen::Quaternionf eigen_quats[1];
        Eigen::Matrix<float, 3, 4> by_column_3x4[1]; Eigen::Matrix4f by_column_4x4[1];
        Eigen::Matrix<float, 3, 3, Eigen::RowMajor> by_row_3x3[1];
        Eigen::Matrix<float, 4, 4, Eigen::RowMajor> by_row_4x4[1]; Eigen::Affine3f affine[1];";
    let order = "another shape or order";
    let mistakes = [
        ("qk::xyzw(glm_quats);", "qk::wxyz(glm_quats); qk::quats(glm_quats);", "real part first"),
        ("qk::wxyz(eigen_quats);", "qk::xyzw(eigen_quats); qk::quats(eigen_quats);", "part last"),
        ("qk::column_major<3, 4>(glm_3x4);", "qk::row_major<3, 4>(glm_3x4);", order),
        ("qk::row_major<3, 4>(by_column_3x4);", "qk::column_major<3, 4>(by_column_3x4);", order),
        ("qk::row_major<4, 4>(by_column_4x4);", "qk::column_major<4, 4>(by_column_4x4);", order),
        ("qk::column_major<3, 3>(by_row_3x3);", "qk::row_major<3, 3>(by_row_3x3);", order),
        ("qk::column_major<4, 4>(by_row_4x4);", "qk::row_major<4, 4>(by_row_4x4);", order),
        ("qk::row_major<4, 4>(affine);", "qk::column_major<4, 4>(affine);", order),
    ];
    let flags = ["-isystem", "/usr/include/eigen3", "-DGLM_FORCE_QUAT_DATA_WXYZ"];
    assert_refused("libraries", declarations, &flags, &mistakes);

    let real_last = [("qk::wxyz(glm_quats);", "qk::xyzw(glm_quats);", "real part last")];
    let declarations = "#include <glm/gtc/quaternion.hpp>\nglm::quat glm_quats[1];";
    assert_refused("glm", declarations, &["-DGLM_FORCE_QUAT_DATA_XYZW"], &real_last);
}
