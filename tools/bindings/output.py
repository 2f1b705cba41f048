"""A generated Rust file, as each generator returns it."""

from dataclasses import dataclass, field


@dataclass
class Module:
    """A file of src/ffi/generated. Its title heads its section of the C header."""

    name: str
    title: str
    items: list[str] = field(default_factory=list)
    # The row in tests/c_abi of each export, or None where only a hand-written one would do.
    rows: dict[str, str | None] = field(default_factory=dict)
    # The Cargo feature that it needs, which is also its folder. The kernels have none.
    feature: str = ""

    def export(
        self, doc: str, name: str, parameters: list[str], result: str, body: str, row: str | None
    ) -> None:
        signature = f"{name}({', '.join(parameters)})" + (f" -> {result}" if result else "")
        attribute = "#[unsafe(no_mangle)]"
        self.items.append(
            f'{doc}{attribute}\npub unsafe extern "C" fn {signature} {{\n{body}\n}}\n'
        )
        self.rows[name] = row


def c_struct(doc: str, name: str, fields: list[str], derives: str) -> str:
    return f"{doc}#[repr(C)]\n#[derive({derives})]\npub struct {name} {{\n{''.join(fields)}}}\n"


def by_feature(name: str, title: str, items: list[tuple[str, str]]) -> list[Module]:
    """Sorts pairs of a feature and an item into a module for each feature."""
    modules: dict[str, Module] = {}
    for feature, item in items:
        modules.setdefault(feature, Module(name, title, feature=feature)).items.append(item)
    return list(modules.values())
