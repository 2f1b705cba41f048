//! Reads the library's Rust source with `syn`. Run it from the top of the checkout.

mod declarations;
mod files;
mod header;
mod imports;
mod layers;

use clap::Parser;
use std::path::PathBuf;

#[derive(Parser)]
enum Command {
    /// Prints the declarations of each Rust file in some folders as JSON, for tools/generate.py.
    Declarations { folders: Vec<PathBuf> },
    /// Prints quatkern.h.
    Header,
    /// Checks that no folder imports one above it, and that no files import each other in a circle.
    Layers,
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Declarations { folders } => {
            let mut all = Vec::new();
            for folder in folders {
                for file in files::parse_all(&folder)? {
                    all.push(declarations::of(&file)?);
                }
            }
            println!("{}", serde_json::to_string(&all)?);
        }
        Command::Header => print!("{}", header::generate()?),
        Command::Layers => layers::check(&files::parse_all("src".as_ref())?)?,
    }
    Ok(())
}
