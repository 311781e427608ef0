//! The types of states, events, variables and links, and their values. They enter the model when first used, since
//! tracers define many that they never use.

use tracedrop_model::{
    Category, Colouring, Counter, CounterId, CounterMode, Definitions, Layer, LayerId, Region, RegionId, TextId,
};

use super::Tracer;
use super::dictionary::NameSpace;
use super::words::Word;
use crate::starpu;

pub struct Type {
    name: String,
    values: NameSpace<Value>,
    counter: Option<CounterId>,
    text: Option<TextId>,
}

struct Value {
    name: String,
    colour: Option<[u8; 3]>,
    region: Option<RegionId>,
}

impl Type {
    pub fn new(name: Word) -> Type {
        Type { name: name.text().into(), values: NameSpace::default(), counter: None, text: None }
    }

    pub fn define_value(&mut self, identifier: Word, name: Word, colour: Option<[u8; 3]>) -> usize {
        self.values.add(identifier, name, Value { name: name.text().into(), colour, region: None })
    }

    pub fn layer(&self, definitions: &mut Definitions) -> LayerId {
        definitions.layers.intern(Layer { name: self.name.clone(), is_default: true })
    }

    pub fn counter(&mut self, definitions: &mut Definitions) -> CounterId {
        let counter = || Counter { name: self.name.clone(), unit: String::new(), mode: CounterMode::LevelUntilNext };
        *self.counter.get_or_insert_with(|| definitions.counters.intern(counter()))
    }

    pub fn text(&mut self, definitions: &mut Definitions) -> TextId {
        *self.text.get_or_insert_with(|| definitions.text(&self.name))
    }

    /// A value that was never defined is its own name.
    pub fn value_text(&self, value: Word, definitions: &mut Definitions) -> TextId {
        match self.values.find(value) {
            Some(index) => definitions.text(&self.values.items[index].name),
            None => definitions.text(&value.text()),
        }
    }

    #[inline(always)]
    pub fn region(&mut self, value: Word, tracer: Tracer, definitions: &mut Definitions) -> RegionId {
        let known = self.values.find(value).and_then(|index| self.values.items[index].region);
        known.unwrap_or_else(|| self.add_region(value, tracer, definitions))
    }

    #[cold]
    fn add_region(&mut self, value: Word, tracer: Tracer, definitions: &mut Definitions) -> RegionId {
        let index = self.values.find(value).unwrap_or_else(|| self.define_value(value, value, None));
        let value = &mut self.values.items[index];
        *value.region.insert(definitions.regions.intern(Region {
            name: value.name.clone(),
            group: self.name.clone(),
            category: category(tracer, &self.name, &value.name),
            source: None,
            colouring: value.colour.map_or(Colouring::ByCategory, Colouring::Own),
        }))
    }
}

fn category(tracer: Tracer, state_type: &str, state: &str) -> Category {
    if ["idle", "sleeping", "nothing"].iter().any(|idle| state.eq_ignore_ascii_case(idle)) {
        return Category::Idle;
    }
    if tracer != Tracer::StarPu {
        return Category::of_name(state);
    }
    starpu::states::category_of(state).unwrap_or(match state_type {
        "Communication Thread State" => Category::Mpi,
        "User Thread State" | "Memory Node State" => Category::Runtime,
        _ => Category::Compute,
    })
}
