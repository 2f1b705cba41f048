"""Writes the repetitive part of the C and C++ interfaces. tools/generate.py runs it.

rust          the declarations under src/, from tools/source
table         all that those declarations do not say; the only file that new calls may need
prose         turns Rust docs into C docs
kinds         how each Rust type crosses to C, to C++ and into the tests
output        a generated file, as each of the modules below returns it
calls         the exports, C++ methods and test rows of the methods of `Kernels`
pointers      the forms of the commonest kernels that take plain pointers
handles       the type, limits, destructor and accessors of each handle
options       option structs and their `_init` calls
declarations  enumerations, statuses, `_mut` twins and C++ overloads
features      the macros that name a missing feature in the linker's error
"""
