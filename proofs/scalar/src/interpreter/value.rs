//! What a variable can hold.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Context, Result, bail};

use crate::word::Word;
use crate::{Integer, Type};

/// A value of the program. A shared reference is a copy, since nothing can change behind it.
#[derive(Clone, PartialEq)]
pub enum Value {
    /// An integer, or a truth value.
    Word(Word),
    /// An array, a tuple, a tuple struct, or the items of an iterator.
    List(Vec<Value>),
    /// A mutable reference.
    Reference(Place),
    /// A closure, by its number among those that the run has made.
    Closure(usize),
}

/// A variable, and the indices that lead to a part of it.
#[derive(Clone, PartialEq)]
pub struct Place(Rc<RefCell<Value>>, Vec<usize>);

impl Value {
    /// An integer of this type, which it must be known to fit.
    pub fn word(value: Integer, kind: Type) -> Self {
        assert!(kind.range().includes(&value.range), "a claim's input fits its type");
        Self::Word(Word { value, kind: Some(kind) })
    }

    /// An array of such integers.
    pub fn words(values: &[Integer], kind: Type) -> Self {
        Self::List(values.iter().map(|value| Self::word(value.clone(), kind)).collect())
    }

    /// A mutable reference to a new variable.
    pub fn reference(self) -> Self {
        Self::Reference(Place::new(self))
    }

    /// All the integers in it or behind it, in order.
    pub fn integers(&self) -> Vec<Integer> {
        match self {
            Self::Word(word) => vec![word.value.clone()],
            Self::List(items) => items.iter().flat_map(Self::integers).collect(),
            Self::Reference(place) => place.read().integers(),
            Self::Closure(_) => Vec::new(),
        }
    }

    /// The same, if there are so many.
    pub fn exactly<const N: usize>(&self) -> Result<[Integer; N]> {
        self.integers().try_into().ok().with_context(|| format!("the claim expects {N} integers"))
    }

    /// Writes through a mutable reference.
    pub fn store(&self, value: Self) -> Result<()> {
        let Self::Reference(place) = self else { bail!("the claim expects a mutable reference") };
        place.write(value);
        Ok(())
    }

    pub(super) fn as_word(&self) -> Result<&Word> {
        let Self::Word(word) = self else { bail!("the prover expects an integer") };
        Ok(word)
    }

    pub(super) fn as_index(&self) -> Result<usize> {
        Ok(self.as_word()?.known()?.try_into()?)
    }

    /// Those of a mutable reference are mutable references.
    pub(super) fn items(self) -> Result<Vec<Self>> {
        match self {
            Self::List(items) => Ok(items),
            Self::Reference(place) => {
                (0..place.read().items()?.len()).map(|index| place.clone().part(index).map(Self::Reference)).collect()
            }
            _ => bail!("the prover expects a list"),
        }
    }

    fn at(&mut self, path: &[usize]) -> Option<&mut Self> {
        match (self, path) {
            (whole, []) => Some(whole),
            (Self::List(items), [index, rest @ ..]) => items.get_mut(*index)?.at(rest),
            _ => None,
        }
    }
}

impl Place {
    pub(super) fn new(value: Value) -> Self {
        Self(Rc::new(RefCell::new(value)), Vec::new())
    }

    pub(super) fn read(&self) -> Value {
        self.0.borrow_mut().at(&self.1).expect("a variable keeps its shape").clone()
    }

    pub(super) fn write(&self, value: Value) {
        *self.0.borrow_mut().at(&self.1).expect("a variable keeps its shape") = value;
    }

    /// What it refers to, or else itself.
    pub(super) fn followed(self) -> Self {
        let target = match self.0.borrow_mut().at(&self.1) {
            Some(Value::Reference(target)) => Some(target.clone()),
            _ => None,
        };
        target.unwrap_or(self)
    }

    pub(super) fn part(self, index: usize) -> Result<Self> {
        let Self(variable, mut path) = self.followed();
        path.push(index);
        variable.borrow_mut().at(&path).context("an index is out of bounds")?;
        Ok(Self(variable, path))
    }
}
