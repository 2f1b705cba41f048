"""What the generators hand back."""

from dataclasses import dataclass, field


@dataclass
class Module:
    """A file of src/ffi/generated. Its title heads its section of the C header."""

    name: str
    title: str
    items: list[str] = field(default_factory=list)
    # The row in tests/c_abi of each export, or None where only a hand-written one would do.
    rows: dict[str, str | None] = field(default_factory=dict)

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
