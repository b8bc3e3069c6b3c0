//! Sorts records into the few classes that a plan prices.

use std::collections::BTreeMap;

use super::census::{Census, Form};
use super::cost_model::Load;
use crate::engine::batch::shared::Item;

/// Records of one form, by keys that are about equally busy.
pub struct Class {
    pub form: Form,
    /// Its `records` are those of the class. The rest is as for its first record.
    pub load: Load,
}

pub struct Classes {
    pub classes: Vec<Class>,
    /// An index into `classes` for each item, in the items' order.
    pub class_of_item: Vec<u16>,
}

/// What the records of a class have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Profile {
    form: Form,
    uses_level: u32,
    forecast_level: u32,
}

/// Counts within a factor of about √2 have the same level.
fn level(count: usize) -> u32 {
    (count as u64).saturating_mul(count as u64).ilog2()
}

impl Classes {
    pub fn of(census: &Census, items: &[Item]) -> Self {
        let uses_of_key = census.uses(items);
        let repeats: usize = uses_of_key.iter().filter(|&&uses| uses > 1).sum();
        let mut classes = Vec::<Class>::new();
        let mut class_of_item = Vec::<u16>::with_capacity(items.len());
        let mut index_of = BTreeMap::new();
        let mut previous = None;
        for &item in items {
            let (form, signer) = (census.form(item), census.signer(item));
            if previous.replace((form, signer)) == Some((form, signer)) {
                let index = class_of_item[class_of_item.len() - 1];
                classes[usize::from(index)].load.records += 1.0;
                class_of_item.push(index);
                continue;
            }
            let uses = uses_of_key[signer];
            let forecast = census.forecast(signer, uses);
            let profile =
                Profile { form, uses_level: level(uses), forecast_level: level(forecast) };
            let index = *index_of.entry(profile).or_insert(classes.len());
            if index == classes.len() {
                let history = forecast as f64 / uses as f64;
                let room = census.room(uses, repeats);
                let load = Load { records: 0.0, uses: uses as f64, history, room };
                classes.push(Class { form, load });
            }
            classes[index].load.records += 1.0;
            class_of_item.push(index as u16);
        }
        Self { classes, class_of_item }
    }
}
