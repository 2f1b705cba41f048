# Sets `manifest` to a copy of Cargo.toml that is a workspace of its own, and builds these sources.
#
# Cargo refuses a package that lies under a workspace without being a member. Cargo.toml itself
# cannot opt out, or it would be refused as a path dependency of that workspace.

file(READ "${PROJECT_SOURCE_DIR}/Cargo.toml" text)
# Cargo would look for examples and tests beside the copy. None is built, so drop their sections.
string(REGEX REPLACE "\n\\[\\[(example|test|bench|bin)\\]\\](\r?\n[^\r\n]+)*" "" text "${text}")
# A published crate's manifest has these paths already, and they are replaced below.
string(REGEX REPLACE "\n(build = \"build.rs\"|path = \"src/lib.rs\")" "" text "${text}")
string(REPLACE "\n[package]" "\n[package]\nbuild = '''@PROJECT_SOURCE_DIR@/build.rs'''" text "\n${text}")
string(REPLACE "\n[lib]" "\n[lib]\npath = '''@PROJECT_SOURCE_DIR@/src/lib.rs'''" text "${text}")

set(manifest "${PROJECT_BINARY_DIR}/package/Cargo.toml")
file(CONFIGURE OUTPUT "${manifest}" CONTENT "[workspace]\n${text}" @ONLY)
configure_file("${PROJECT_SOURCE_DIR}/Cargo.lock" "${PROJECT_BINARY_DIR}/package/Cargo.lock" COPYONLY)
