//! Runs the functions of one source file, which the compiler has already checked.

mod calls;
mod expressions;
mod value;

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use syn::{Block, Expr, ExprClosure, ImplItem, Item, Signature};

use crate::Case;
use value::Place;
pub use value::Value;

/// A source file.
pub struct Program {
    items: Vec<Item>,
    given: HashMap<String, Value>,
    /// The type of this file that each type parameter stands for.
    types: HashMap<String, String>,
}

/// A call that the program makes.
pub struct Call {
    /// The path as it is written, less its generics and any type of this file.
    pub name: String,
    /// Its generic arguments that are literals.
    pub constants: Vec<Value>,
    /// A method's first is its receiver.
    pub arguments: Vec<Value>,
}

/// Answers a call in its callee's place, or else gives `None`.
type Contracts<'a> = dyn FnMut(&Call) -> Result<Option<Value>> + 'a;

/// The variables that can be seen, innermost last.
type Scope = Vec<(String, Place)>;

struct Run<'a> {
    program: &'a Program,
    case: &'a Case,
    contracts: &'a mut Contracts<'a>,
    closures: Vec<(&'a ExprClosure, Scope)>,
    constants: HashMap<String, Value>,
}

impl Program {
    /// Fails if the text is not Rust, or if it depends on how it is compiled.
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(!text.replace("#[cfg(test)]\nmod ", "").contains("cfg"), "the prover has no rule for `cfg`");
        Ok(Self { items: syn::parse_file(text)?.items, given: HashMap::new(), types: HashMap::new() })
    }

    /// With the items of another file, which this one imports.
    pub fn importing(mut self, other: Self) -> Self {
        self.items.extend(other.items);
        self
    }

    /// With a value for a path that the file does not define as a constant, or for a named field of one.
    pub fn given(mut self, path: &str, value: Value) -> Self {
        self.given.insert(path.into(), value);
        self
    }

    /// With one of the file's types for a type parameter, whose constants are then that type's.
    pub fn with_type(mut self, parameter: &str, own_type: &str) -> Self {
        self.types.insert(parameter.into(), own_type.into());
        self
    }

    /// Runs a function, and all that it calls.
    pub fn run(&self, case: &Case, name: &str, arguments: Vec<Value>) -> Result<Value> {
        self.run_with(case, Call::to(name, arguments), |_| Ok(None))
    }

    /// Runs a function. Each call that it makes is first put to `contracts`, which may answer in the callee's place.
    pub fn run_with(
        &self,
        case: &Case,
        call: Call,
        mut contracts: impl FnMut(&Call) -> Result<Option<Value>>,
    ) -> Result<Value> {
        let (contracts, constants) = (&mut contracts, HashMap::new());
        Run { program: self, case, contracts, closures: Vec::new(), constants }.enter(call)
    }

    /// Those of one type, or else of all.
    fn members(&self, owner: Option<&String>) -> impl Iterator<Item = &ImplItem> {
        let is_wanted = move |kind: &syn::Type| {
            owner.is_none_or(|owner| matches!(kind, syn::Type::Path(name) if name.path.segments[0].ident == owner))
        };
        self.items.iter().flat_map(move |item| match item {
            Item::Impl(block) if is_wanted(&block.self_ty) => &block.items[..],
            _ => &[],
        })
    }

    fn function(&self, name: &str) -> Result<Option<(&Signature, &Block)>> {
        let free = self.items.iter().filter_map(|item| match item {
            Item::Fn(function) => Some((&function.sig, &*function.block)),
            _ => None,
        });
        let methods = self.members(None).filter_map(|item| match item {
            ImplItem::Fn(function) => Some((&function.sig, &function.block)),
            _ => None,
        });
        at_most_one(free.chain(methods).filter(|(signature, _)| signature.ident == name), name)
    }

    fn constant(&self, path: &str) -> Result<(&syn::Type, &Expr)> {
        let (owner, name) = match path.split_once("::") {
            Some((parameter, name)) if self.types.contains_key(parameter) => (self.types.get(parameter), name),
            _ => (None, path),
        };
        let free = self.items.iter().filter_map(|item| match item {
            Item::Const(constant) if constant.ident == name => Some((&*constant.ty, &*constant.expr)),
            _ => None,
        });
        let associated = self.members(owner).filter_map(|item| match item {
            ImplItem::Const(constant) if constant.ident == name => Some((&constant.ty, &constant.expr)),
            _ => None,
        });
        at_most_one(free.chain(associated), name)?.with_context(|| format!("the prover does not know `{path}`"))
    }

    /// What the type stands for, if it is an alias.
    fn resolved<'a>(&'a self, kind: &'a syn::Type) -> &'a syn::Type {
        let meaning = self.items.iter().find_map(|item| match (item, kind) {
            (Item::Type(alias), syn::Type::Path(name)) if name.path.is_ident(&alias.ident) => Some(&*alias.ty),
            _ => None,
        });
        meaning.unwrap_or(kind)
    }

    fn is_own_type(&self, name: &str) -> bool {
        name == "Self" || self.items.iter().any(|item| matches!(item, Item::Struct(own) if own.ident == name))
    }

    fn name_of(&self, path: &syn::Path) -> String {
        let segments: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        match &segments[..] {
            [owner, name] if self.is_own_type(owner) => name.clone(),
            _ => segments.join("::"),
        }
    }
}

impl Call {
    /// A call without generics.
    pub fn to(name: &str, arguments: Vec<Value>) -> Self {
        Self { name: name.into(), constants: Vec::new(), arguments }
    }
}

fn at_most_one<T>(mut found: impl Iterator<Item = T>, name: &str) -> Result<Option<T>> {
    match (found.next(), found.next()) {
        (first, None) => Ok(first),
        _ => bail!("the prover cannot tell which `{name}` is meant"),
    }
}
