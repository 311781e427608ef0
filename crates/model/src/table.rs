use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::Id;

/// A definition that is the same as any other with its key.
pub trait Keyed {
    fn key(&self) -> String;
}

impl Keyed for String {
    fn key(&self) -> String {
        self.clone()
    }
}

/// Definitions of one kind, merged by key. Of two with one key, the first stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Table<I, T> {
    rows: IndexMap<String, T, FxBuildHasher>,
    id: PhantomData<I>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Table { rows: IndexMap::default(), id: PhantomData }
    }
}

impl<I: Id, T> Table<I, T> {
    pub fn intern(&mut self, row: T) -> I
    where
        T: Keyed,
    {
        let entry = self.rows.entry(row.key());
        let id = I::from_index(entry.index());
        entry.or_insert(row);
        id
    }

    pub fn find(&self, key: &str) -> Option<I> {
        self.rows.get_index_of(key).map(I::from_index)
    }

    pub fn get(&self, id: I) -> Option<&T> {
        self.rows.get_index(id.index()).map(|(_, row)| row)
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.rows.values().enumerate().map(|(index, row)| (I::from_index(index), row))
    }

    pub(crate) fn rows_from(&self, first: usize) -> Vec<T>
    where
        T: Clone,
    {
        self.rows[first..].values().cloned().collect()
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.rows[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.rows[id.index()]
    }
}
