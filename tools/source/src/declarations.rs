//! The top-level declarations of a file, reduced to what the C and C++ interfaces are made from.

use crate::files::RustFile;
use anyhow::{Context, Result};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use serde::Serialize;
use syn::{Attribute, Expr, FnArg, GenericArgument, ImplItem, Item, Lit, Type, Visibility};

#[derive(Serialize)]
pub struct File {
    pub path: String,
    pub doc: String,
    pub items: Vec<Declaration>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Struct,
    Enum,
    Alias,
    Constant,
    Function,
    /// A public field, a variant, a parameter, or a row of a macro.
    #[default]
    Member,
    /// A call of a macro. Its members are its rows.
    Macro,
}

#[derive(Default, Serialize)]
pub struct Declaration {
    pub kind: Kind,
    pub name: String,
    pub doc: String,
    pub public: bool,
    /// The type whose `impl` block it is in.
    pub owner: String,
    /// Its type, a function's result, or what follows a variant's name.
    pub r#type: String,
    /// A function's `self` parameter, or a constant's value if that is a plain number.
    pub detail: String,
    pub members: Vec<Declaration>,
}

pub fn of(file: &RustFile) -> Result<File> {
    let mut items = Vec::new();
    for item in &file.syntax.items {
        add_item(&mut items, item).with_context(|| format!("in {}", file.name()))?;
    }
    Ok(File { path: file.name(), doc: doc_of(&file.syntax.attrs), items })
}

fn add_item(items: &mut Vec<Declaration>, item: &Item) -> Result<()> {
    match item {
        Item::Struct(it) => {
            let public = it.fields.iter().filter(|field| is_public(&field.vis));
            let fields = public.filter_map(|field| {
                Some(member(field.ident.as_ref()?, &field.attrs, spelling(&field.ty)))
            });
            let members = fields.collect();
            items.push(Declaration {
                members,
                ..named(Kind::Struct, &it.ident, &it.attrs, &it.vis)
            });
        }
        Item::Enum(it) => {
            let variants = it.variants.iter().map(|variant| {
                let value = variant.discriminant.as_ref().map(|(_, value)| value);
                let (fields, value) = (variant.fields.to_token_stream(), value.to_token_stream());
                member(&variant.ident, &variant.attrs, format!("{fields}{value}"))
            });
            let members = variants.collect();
            items.push(Declaration { members, ..named(Kind::Enum, &it.ident, &it.attrs, &it.vis) });
        }
        Item::Type(it) => items.push(named(Kind::Alias, &it.ident, &it.attrs, &it.vis)),
        Item::Const(it) => {
            items.push(constant(
                named(Kind::Constant, &it.ident, &it.attrs, &it.vis),
                &it.ty,
                &it.expr,
            ));
        }
        Item::Fn(it) => items.push(function(&it.sig, &it.attrs, &it.vis)),
        Item::Impl(block) if block.trait_.is_none() => {
            let owner = spelling(&block.self_ty);
            for item in &block.items {
                let declaration = match item {
                    ImplItem::Fn(it) => function(&it.sig, &it.attrs, &it.vis),
                    ImplItem::Const(it) => constant(
                        named(Kind::Constant, &it.ident, &it.attrs, &it.vis),
                        &it.ty,
                        &it.expr,
                    ),
                    _ => continue,
                };
                items.push(Declaration { owner: owner.clone(), ..declaration });
            }
        }
        Item::Macro(call) if call.mac.path.is_ident("error_kinds") => {
            items.push(macro_call("error_kinds", call.mac.parse_body_with(error_kinds)?));
        }
        Item::Macro(call) if call.mac.path.is_ident("entries") => {
            items.push(macro_call("entries", test_entries(call.mac.tokens.clone())));
        }
        _ => {}
    }
    Ok(())
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn named(kind: Kind, name: &syn::Ident, attributes: &[Attribute], by: &Visibility) -> Declaration {
    Declaration { kind, public: is_public(by), ..member(name, attributes, String::new()) }
}

fn member(name: &impl ToString, attributes: &[Attribute], r#type: String) -> Declaration {
    Declaration { name: name.to_string(), doc: doc_of(attributes), r#type, ..Default::default() }
}

fn macro_call(name: &str, members: Vec<Declaration>) -> Declaration {
    Declaration { kind: Kind::Macro, name: name.to_owned(), members, ..Default::default() }
}

fn constant(declaration: Declaration, of_type: &Type, value: &Expr) -> Declaration {
    let detail = match value {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => number.base10_digits().to_owned(),
        _ => String::new(),
    };
    Declaration { r#type: spelling(of_type), detail, ..declaration }
}

fn function(signature: &syn::Signature, attributes: &[Attribute], by: &Visibility) -> Declaration {
    let mut function = named(Kind::Function, &signature.ident, attributes, by);
    function.r#type = match &signature.output {
        syn::ReturnType::Default => "()".to_owned(),
        syn::ReturnType::Type(_, result) => spelling(result),
    };
    for input in &signature.inputs {
        match input {
            FnArg::Receiver(this) => function.detail = spelling(&this.ty).replace("Self", "self"),
            FnArg::Typed(parameter) => {
                let name = match &*parameter.pat {
                    syn::Pat::Ident(plain) => plain.ident.to_string(),
                    pattern => pattern.to_token_stream().to_string(),
                };
                function.members.push(member(&name, &[], spelling(&parameter.ty)));
            }
        }
    }
    function
}

/// The rows `Name = status: "message",`, with the status as the type and the message as the doc.
fn error_kinds(input: syn::parse::ParseStream<'_>) -> syn::Result<Vec<Declaration>> {
    let row = |input: syn::parse::ParseStream<'_>| {
        let (name, _): (syn::Ident, syn::Token![=]) = (input.parse()?, input.parse()?);
        let (status, _): (syn::LitInt, syn::Token![:]) = (input.parse()?, input.parse()?);
        let doc = input.parse::<syn::LitStr>()?.value();
        Ok(Declaration { doc, ..member(&name, &[], status.to_string()) })
    };
    Ok(input.parse_terminated(row, syn::Token![,])?.into_iter().collect())
}

/// The export that starts each row of a table in tests/c_abi. A semicolon comes before every row.
fn test_entries(tokens: TokenStream) -> Vec<Declaration> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let name_of = |pair: &[TokenTree]| match pair {
        [TokenTree::Punct(end), TokenTree::Ident(name)] if end.as_char() == ';' => {
            Some(member(name, &[], String::new()))
        }
        _ => None,
    };
    tokens.windows(2).filter_map(name_of).collect()
}

fn doc_of(attributes: &[Attribute]) -> String {
    let line_of = |attribute: &Attribute| {
        let pair = attribute.meta.require_name_value().ok().filter(|it| it.path.is_ident("doc"))?;
        let Expr::Lit(syn::ExprLit { lit: Lit::Str(line), .. }) = &pair.value else { return None };
        let line = line.value();
        Some(line.strip_prefix(' ').unwrap_or(&line).to_owned())
    };
    attributes.iter().filter_map(line_of).collect::<Vec<_>>().join("\n")
}

/// A type as rustfmt spells it, without its module and its lifetimes. `impl Into<T>` is `T`.
fn spelling(of_type: &Type) -> String {
    match of_type {
        Type::Path(plain) => path_spelling(&plain.path),
        Type::Reference(to) => {
            format!("&{}{}", if to.mutability.is_some() { "mut " } else { "" }, spelling(&to.elem))
        }
        Type::Ptr(to) => {
            format!(
                "*{} {}",
                if to.mutability.is_some() { "mut" } else { "const" },
                spelling(&to.elem)
            )
        }
        Type::Slice(of) => format!("[{}]", spelling(&of.elem)),
        Type::Array(of) => format!("[{}; {}]", spelling(&of.elem), of.len.to_token_stream()),
        Type::Tuple(of) => {
            format!("({})", of.elems.iter().map(spelling).collect::<Vec<_>>().join(", "))
        }
        Type::ImplTrait(of) => {
            let bound = match of.bounds.first() {
                Some(syn::TypeParamBound::Trait(bound)) => path_spelling(&bound.path),
                other => other.to_token_stream().to_string(),
            };
            match bound.strip_prefix("Into<").and_then(|rest| rest.strip_suffix('>')) {
                Some(target) => target.to_owned(),
                None => format!("impl {bound}"),
            }
        }
        other => other.to_token_stream().to_string(),
    }
}

fn path_spelling(path: &syn::Path) -> String {
    let Some(last) = path.segments.last() else { return String::new() };
    let mut arguments = Vec::new();
    if let syn::PathArguments::AngleBracketed(list) = &last.arguments {
        for argument in &list.args {
            match argument {
                GenericArgument::Lifetime(_) => {}
                GenericArgument::Type(of_type) => arguments.push(spelling(of_type)),
                other => arguments.push(other.to_token_stream().to_string()),
            }
        }
    }
    if arguments.is_empty() {
        last.ident.to_string()
    } else {
        format!("{}<{}>", last.ident, arguments.join(", "))
    }
}
