//! Statements and expressions. Every branch, index and count of rounds must be the same for all inputs.

use anyhow::{Context, Result, bail};
use num_bigint::BigInt;
use syn::{BinOp, Block, Expr, GenericArgument, Item, Lit, Member, Pat, PathArguments, RangeLimits, Stmt, UnOp};

use super::calls::{bind, integer_type};
use super::{Call, Place, Run, Scope, Value};
use crate::Type;
use crate::word::Word;

const UNIT: Value = Value::List(Vec::new());

impl<'a> Run<'a> {
    pub(super) fn block(&mut self, block: &'a Block, outer: &Scope) -> Result<Value> {
        let mut scope = outer.clone();
        let mut last = UNIT;
        for statement in &block.stmts {
            match statement {
                Stmt::Expr(expression, _) => last = self.evaluate(expression, &scope)?,
                Stmt::Local(local) => {
                    let expression = &local.init.as_ref().context("a variable has no value")?.expr;
                    let value = match &local.pat {
                        Pat::Type(pattern) => self.initial(&pattern.ty, expression, &scope)?,
                        _ => self.evaluate(expression, &scope)?,
                    };
                    bind(&local.pat, value, &mut scope)?;
                }
                Stmt::Item(Item::Const(constant)) => {
                    let value = self.initial(&constant.ty, &constant.expr, &scope)?;
                    scope.push((constant.ident.to_string(), Place::new(value)));
                }
                Stmt::Macro(call) if call.mac.path.is_ident("debug_assert") => {}
                _ => bail!("the prover has no rule for this statement"),
            }
        }
        Ok(last)
    }

    pub(super) fn evaluate(&mut self, expression: &'a Expr, scope: &Scope) -> Result<Value> {
        Ok(match expression {
            Expr::Lit(literal) => Value::Word(self.literal(&literal.lit)?),
            Expr::Paren(inner) => self.evaluate(&inner.expr, scope)?,
            Expr::Block(inner) => self.block(&inner.block, scope)?,
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => self.place(expression, scope)?.read(),
            Expr::Reference(to) if to.mutability.is_some() => Value::Reference(self.place(&to.expr, scope)?),
            Expr::Reference(to) => self.evaluate(&to.expr, scope)?,
            Expr::Array(array) => Value::List(self.each(&array.elems, scope)?),
            Expr::Tuple(tuple) => Value::List(self.each(&tuple.elems, scope)?),
            Expr::Repeat(array) => {
                Value::List(vec![self.evaluate(&array.expr, scope)?; self.evaluate(&array.len, scope)?.as_index()?])
            }
            Expr::Range(syn::ExprRange {
                start: Some(start),
                limits: RangeLimits::HalfOpen(_),
                end: Some(end),
                ..
            }) => {
                let indices = self.evaluate(start, scope)?.as_index()?..self.evaluate(end, scope)?.as_index()?;
                Value::List(indices.map(|index| Value::Word(Word::literal(index))).collect())
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.place(expression, scope)?.read(),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                let Word { value, kind } = self.word(&unary.expr, scope)?;
                Value::Word(Word::checked(self.case, value.scaled(-1), kind)?)
            }
            Expr::Binary(binary) if assigns(&binary.op) => {
                let right = self.word(&binary.right, scope)?;
                let place = self.place(&binary.left, scope)?;
                place.write(Value::Word(place.read().as_word()?.apply(self.case, &binary.op, &right)?));
                UNIT
            }
            Expr::Binary(binary) => {
                let (left, right) = (self.word(&binary.left, scope)?, self.word(&binary.right, scope)?);
                Value::Word(left.apply(self.case, &binary.op, &right)?)
            }
            Expr::Cast(cast) => {
                let kind = integer_type(&cast.ty).context("the prover has no rule for this cast")?;
                let word = self.word(&cast.expr, scope)?;
                if word.kind.is_none() {
                    // The compiler may have taken it for an `i32`.
                    word.common_type(Some(Type::Signed(32)))?;
                }
                Value::Word(Word::wrapped(self.case, &word.value, kind))
            }
            Expr::Assign(assignment) => {
                let value = self.evaluate(&assignment.right, scope)?;
                self.assign(&assignment.left, value, scope)?;
                UNIT
            }
            Expr::If(choice) => match (self.word(&choice.cond, scope)?.known()? != BigInt::ZERO, &choice.else_branch) {
                (true, _) => self.block(&choice.then_branch, scope)?,
                (false, Some((_, otherwise))) => self.evaluate(otherwise, scope)?,
                (false, None) => UNIT,
            },
            Expr::ForLoop(each) => {
                for item in self.evaluate(&each.expr, scope)?.items()? {
                    let mut scope = scope.clone();
                    bind(&each.pat, item, &mut scope)?;
                    self.block(&each.body, &scope)?;
                }
                UNIT
            }
            Expr::Closure(closure) if closure.capture.is_none() => {
                self.closures.push((closure, scope.clone()));
                Value::Closure(self.closures.len() - 1)
            }
            Expr::Call(call) => {
                let Expr::Path(callee) = &*call.func else { bail!("the prover has no rule for this call") };
                let (name, arguments) = (self.program.name_of(&callee.path), self.each(&call.args, scope)?);
                match variable(&name, scope) {
                    Some(closure) => self.call_closure(&closure.read(), arguments)?,
                    None => self.call(Call { name, constants: self.constants_of(&callee.path)?, arguments })?,
                }
            }
            Expr::MethodCall(call) => {
                let (name, receiver) = (call.method.to_string(), self.place(&call.receiver, scope)?);
                let is_variable = matches!(*call.receiver, Expr::Path(_) | Expr::Field(_) | Expr::Index(_));
                let is_borrowed = is_variable && name.ends_with("_mut");
                let receiver = if is_borrowed { Value::Reference(receiver.followed()) } else { receiver.read() };
                let arguments = [vec![receiver], self.each(&call.args, scope)?].concat();
                self.call(Call::to(&name, arguments))?
            }
            _ => bail!("the prover has no rule for this expression"),
        })
    }

    /// Where an expression's value is, which may be a temporary.
    fn place(&mut self, expression: &'a Expr, scope: &Scope) -> Result<Place> {
        match expression {
            Expr::Path(path) => {
                let name = self.program.name_of(&path.path);
                variable(&name, scope).map_or_else(|| self.constant(name).map(Place::new), Ok)
            }
            Expr::Field(syn::ExprField { base, member: Member::Unnamed(field), .. }) => {
                self.place(base, scope)?.part(field.index as usize)
            }
            Expr::Field(syn::ExprField { base, member: Member::Named(field), .. }) => {
                let Expr::Path(owner) = &**base else { bail!("the prover has no rule for this named field") };
                self.constant(format!("{}.{field}", self.program.name_of(&owner.path))).map(Place::new)
            }
            Expr::Index(item) => self.place(&item.expr, scope)?.part(self.evaluate(&item.index, scope)?.as_index()?),
            Expr::Paren(inner) => self.place(&inner.expr, scope),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Ok(self.place(&unary.expr, scope)?.followed()),
            _ => self.evaluate(expression, scope).map(Place::new),
        }
    }

    fn assign(&mut self, target: &'a Expr, value: Value, scope: &Scope) -> Result<()> {
        match target {
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().zip(value.items()?).try_for_each(|(part, item)| self.assign(part, item, scope))
            }
            _ => self.place(target, scope).map(|place| place.write(value)),
        }
    }

    fn constant(&mut self, name: String) -> Result<Value> {
        if let Some(known) = self.program.given.get(&name).or(self.constants.get(&name)) {
            return Ok(known.clone());
        }
        let (kind, expression) = self.program.constant(&name)?;
        let value = self.initial(kind, expression, &Scope::new())?;
        self.constants.insert(name, value.clone());
        Ok(value)
    }

    fn constants_of(&self, path: &syn::Path) -> Result<Vec<Value>> {
        let last = path.segments.last().map(|segment| &segment.arguments);
        let Some(PathArguments::AngleBracketed(generics)) = last else { return Ok(Vec::new()) };
        let literals = generics.args.iter().filter_map(|argument| match argument {
            GenericArgument::Const(Expr::Lit(literal)) => Some(self.literal(&literal.lit).map(Value::Word)),
            _ => None,
        });
        literals.collect()
    }

    fn literal(&self, literal: &Lit) -> Result<Word> {
        match literal {
            Lit::Bool(truth) => Ok(Word::literal(truth.value)),
            Lit::Int(number) => {
                let value = Word::literal(number.base10_parse::<BigInt>()?).value;
                Word::checked(self.case, value, Type::named(number.suffix()))
            }
            _ => bail!("the prover has no rule for this literal"),
        }
    }

    fn word(&mut self, expression: &'a Expr, scope: &Scope) -> Result<Word> {
        self.evaluate(expression, scope)?.as_word().cloned()
    }

    fn each(&mut self, expressions: impl IntoIterator<Item = &'a Expr>, scope: &Scope) -> Result<Vec<Value>> {
        expressions.into_iter().map(|expression| self.evaluate(expression, scope)).collect()
    }
}

fn variable(name: &str, scope: &Scope) -> Option<Place> {
    scope.iter().rfind(|(known, _)| known == name).map(|(_, place)| place.clone())
}

fn assigns(operator: &BinOp) -> bool {
    use BinOp::*;
    let is_arithmetic = matches!(operator, AddAssign(_) | SubAssign(_) | MulAssign(_) | ShlAssign(_) | ShrAssign(_));
    is_arithmetic || matches!(operator, BitAndAssign(_) | BitOrAssign(_) | BitXorAssign(_))
}
