//! Compares the table with the header.

use super::operations;

/// These have the signature of an element-wise call, but a result depends on the other elements
/// or on its place among them, or on clips.
const NOT_ELEMENT_WISE: [&str; 6] = [
    "qk_advance_phases",
    "qk_integrate_track",
    "qk_to_euler_track",
    "qk_hemispherize",
    "qk_random_rotations",
    "qk_unroll",
];

/// The exports that take a back end, one count, and then a view to write.
fn element_wise_exports() -> Vec<&'static str> {
    let declarations = include_str!("../../../include/quatkern.h").split("\nqk_status ").skip(1);
    let name_if_element_wise = |declaration: &'static str| {
        let (name, parameters) = declaration.split_once(')')?.0.split_once('(')?;
        let types: Vec<_> =
            parameters.split(',').filter_map(|p| p.split_whitespace().next()).collect();
        let writes_a_view = matches!(
            types[..],
            [
                "qk_backend",
                "size_t",
                "qk_quats_mut" | "qk_vec3s_mut" | "qk_floats_mut" | "qk_matrices_mut",
                ..
            ]
        );
        (writes_a_view && !NOT_ELEMENT_WISE.contains(&name)).then_some(name)
    };
    declarations.filter_map(name_if_element_wise).collect()
}

#[test]
fn every_element_wise_export_has_a_row() {
    let (exports, rows) = (element_wise_exports(), operations());
    let has_row = |name: &&&str| rows.iter().any(|row| row.export() == **name);
    let missing: Vec<_> = exports.iter().filter(|name| !has_row(name)).collect();
    assert!(missing.is_empty(), "add a row under tests/kernels/table for {missing:?}");
    // Otherwise a new style of header could hide every export from this test.
    for row in &rows {
        assert!(exports.contains(&row.export()), "{} was not found in the header", row.export());
    }
}
