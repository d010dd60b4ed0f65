//! Calls, the patterns that bind their arguments, and the few functions of `core` that the prover knows.

use anyhow::{Context, Result, bail, ensure};
use syn::{Expr, FnArg, Pat};

use super::{Call, Place, Run, Scope, Value};
use crate::Type;
use crate::word::Word;

impl<'a> Run<'a> {
    pub(super) fn call(&mut self, call: Call) -> Result<Value> {
        match (self.contracts)(&call).with_context(|| format!("in a call of `{}`", call.name))? {
            Some(answer) => Ok(answer),
            None => self.enter(call),
        }
    }

    pub(super) fn enter(&mut self, call: Call) -> Result<Value> {
        let Some((signature, body)) = self.program.function(&call.name)? else { return self.library(call) };
        let mut scope = Scope::new();
        for (parameter, value) in signature.generics.const_params().zip(call.constants) {
            scope.push((parameter.ident.to_string(), Place::new(typed(value, &parameter.ty)?)));
        }
        ensure!(signature.inputs.len() == call.arguments.len(), "`{}` takes other arguments", call.name);
        for (parameter, value) in signature.inputs.iter().zip(call.arguments) {
            match parameter {
                FnArg::Typed(parameter) => bind(&parameter.pat, typed(value, &parameter.ty)?, &mut scope)?,
                FnArg::Receiver(receiver) => {
                    let is_copy = receiver.reference.is_none() || receiver.mutability.is_none();
                    ensure!(is_copy, "the prover has no rule for `&mut self`");
                    scope.push(("self".into(), Place::new(Place::new(value).followed().read())));
                }
            }
        }
        self.block(body, &scope).with_context(|| format!("in `{}`", call.name))
    }

    pub(super) fn call_closure(&mut self, closure: &Value, arguments: Vec<Value>) -> Result<Value> {
        let Value::Closure(number) = closure else { bail!("the prover expects a closure") };
        let (closure, mut scope) = self.closures[*number].clone();
        for (pattern, value) in closure.inputs.iter().zip(arguments) {
            bind(pattern, value, &mut scope)?;
        }
        self.evaluate(&closure.body, &scope)
    }

    /// A value for a variable or a constant of this type, which is where `from_fn` learns its length.
    pub(super) fn initial(&mut self, kind: &'a syn::Type, expression: &'a Expr, scope: &Scope) -> Result<Value> {
        let kind = self.program.resolved(kind);
        if let (syn::Type::Array(array), Expr::Call(call)) = (kind, expression)
            && matches!(&*call.func, Expr::Path(callee) if self.program.name_of(&callee.path) == "core::array::from_fn")
        {
            let closure = self.evaluate(&call.args[0], scope)?;
            let indices = 0..self.evaluate(&array.len, scope)?.as_index()?;
            let items = indices.map(|index| self.call_closure(&closure, vec![Value::Word(Word::literal(index))]));
            return typed(Value::List(items.collect::<Result<_>>()?), kind);
        }
        typed(self.evaluate(expression, scope)?, kind)
    }

    fn library(&mut self, Call { name, arguments, .. }: Call) -> Result<Value> {
        let pair = |(a, b)| Value::List(vec![a, b]);
        let count = |count: usize| Value::Word(Word::literal(count));
        let items = |index: usize| arguments[index].clone().items();
        Ok(match (name.as_str(), &arguments[..]) {
            (name, _) if self.program.is_own_type(name) => Value::List(arguments),
            ("core::hint::black_box", [value]) => value.clone(),
            ("i128::from", [Value::Word(word)]) => Value::word(word.value.clone(), Type::Signed(128)),
            ("u128::from", [Value::Word(word)]) => Value::word(word.value.clone(), Type::Unsigned(128)),
            ("wrapping_add" | "wrapping_mul", [Value::Word(a), Value::Word(b)]) => {
                let exact = if name == "wrapping_add" { &a.value + &b.value } else { &a.value * &b.value };
                Value::Word(Word::wrapped(self.case, &exact, a.common_type(b.kind)?.context("its type is unknown")?))
            }
            ("div_ceil", [a, b]) => count(a.as_index()?.div_ceil(b.as_index()?)),
            ("len", [_]) => count(items(0)?.len()),
            ("iter" | "iter_mut", [_]) => Value::List(items(0)?),
            ("rev", [_]) => Value::List(items(0)?.into_iter().rev().collect()),
            ("enumerate", [_]) => Value::List((0..).map(count).zip(items(0)?).map(pair).collect()),
            ("zip", [_, _]) => Value::List(items(0)?.into_iter().zip(items(1)?).map(pair).collect()),
            ("as_flattened_mut", [_]) => {
                Value::List(items(0)?.into_iter().map(Value::items).collect::<Result<Vec<_>>>()?.concat())
            }
            ("map", [_, closure]) => {
                let results = items(0)?.into_iter().map(|item| self.call_closure(closure, vec![item]));
                Value::List(results.collect::<Result<_>>()?)
            }
            _ => bail!("the prover has no rule for `{name}`"),
        })
    }
}

pub(super) fn bind(pattern: &Pat, value: Value, scope: &mut Scope) -> Result<()> {
    let parts = match pattern {
        Pat::Wild(_) => return Ok(()),
        Pat::Type(pattern) => return bind(&pattern.pat, typed(value, &pattern.ty)?, scope),
        Pat::Ident(variable) if variable.by_ref.is_none() && variable.subpat.is_none() => {
            scope.push((variable.ident.to_string(), Place::new(value)));
            return Ok(());
        }
        Pat::Slice(array) => &array.elems,
        Pat::Tuple(tuple) => &tuple.elems,
        _ => bail!("the prover has no rule for this pattern"),
    };
    let items = value.items()?;
    ensure!(items.len() == parts.len(), "a pattern does not match");
    parts.iter().zip(items).try_for_each(|(part, item)| bind(part, item, scope))
}

/// Gives literals the type that is declared for them, and checks that of other integers. A shared reference copies.
fn typed(value: Value, declared: &syn::Type) -> Result<Value> {
    Ok(match (value, declared) {
        (Value::Word(word), _) => Value::Word(Word { kind: word.common_type(integer_type(declared))?, ..word }),
        (Value::List(items), syn::Type::Array(array)) => {
            Value::List(items.into_iter().map(|item| typed(item, &array.elem)).collect::<Result<_>>()?)
        }
        (value, syn::Type::Reference(shared)) if shared.mutability.is_none() => {
            typed(Place::new(value).followed().read(), &shared.elem)?
        }
        (Value::Reference(place), syn::Type::Reference(mutable)) => {
            place.write(typed(place.read(), &mutable.elem)?);
            Value::Reference(place)
        }
        (value, _) => value,
    })
}

pub(super) fn integer_type(declared: &syn::Type) -> Option<Type> {
    let syn::Type::Path(name) = declared else { return None };
    Type::named(&name.path.get_ident()?.to_string())
}
