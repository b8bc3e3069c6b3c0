//! `auto`: shares the records out among the algorithms, by their predicted costs.
//!
//! Records are sorted into classes, by what they say of R and by how often their keys sign. Every
//! algorithm has fixed costs, so each set of algorithms is tried: a class takes the cheapest of the
//! set, and the set with the least total wins.

use std::collections::BTreeMap;

use super::census::{Census, Form};
use super::model::Load;
use super::{Algorithm, Item};

/// Each algorithm's records, in order.
pub type Plan = BTreeMap<Algorithm, Vec<Item>>;

/// Records of one form, by keys that are about equally busy.
struct Class {
    form: Form,
    /// Its `records` are those of the class.
    load: Load,
}

/// A plan that uses `single`, `lockstep`, and those of `tests` that pay.
pub fn plan(census: &Census, items: &[Item], tests: &[Algorithm], batch_size: usize) -> Plan {
    if items.len() <= 1 {
        return items.iter().map(|&item| (Algorithm::Single, vec![item])).collect();
    }
    let (classes, class_of) = classify(census, items);
    let price = |algorithm, class: &Class, records: f64| {
        let (model, load) =
            (&census.model, Load { records, uses: class.load.uses.min(records), ..class.load });
        let sum = || model.n_prime(load, batch_size as f64);
        match (algorithm, class.form) {
            (Algorithm::Single, _) => model.single(),
            // Short scalars cost `single` too little for anything else to be sure to match it.
            (_, Form::Short) => f64::INFINITY,
            (Algorithm::Lockstep, _) => model.lockstep(load),
            (Algorithm::NPrime, Form::Point) => sum(),
            (Algorithm::NPrime, Form::Sign) => model.lift(records) + sum(),
            (Algorithm::NPrime, Form::Plain) => f64::INFINITY,
            _ => model.sign_search(load).0 + sum(),
        }
    };

    let algorithms = [&[Algorithm::Single, Algorithm::Lockstep], tests].concat();
    let at_best = |class| algorithms.iter().map(|&a| price(a, class, items.len() as f64)).collect();
    let at_best: Vec<Vec<f64>> = classes.iter().map(at_best).collect();
    let cheapest_of = |set: usize| {
        let members = (0..algorithms.len()).filter(move |i| set >> i & 1 == 1);
        let cheapest =
            |prices: &Vec<f64>| members.clone().min_by(|&i, &j| prices[i].total_cmp(&prices[j]));
        at_best.iter().filter_map(cheapest).collect::<Vec<_>>()
    };
    let total = |choice: &[usize]| {
        let mut shares = vec![0.0; algorithms.len()];
        classes.iter().zip(choice).for_each(|(class, &i)| shares[i] += class.load.records);
        let cost = |((class, prices), &i): ((&Class, &Vec<f64>), &usize)| {
            let has_all = shares[i] == items.len() as f64;
            class.load.records
                * if has_all { prices[i] } else { price(algorithms[i], class, shares[i]) }
        };
        classes.iter().zip(&at_best).zip(choice).map(cost).sum::<f64>()
    };
    let mut choices: Vec<_> = (1..1 << algorithms.len()).step_by(2).map(cheapest_of).collect();
    choices.sort();
    choices.dedup();
    let priced = choices.into_iter().map(|choice| (total(&choice), choice));
    let (_, best) = priced.min_by(|a, b| a.0.total_cmp(&b.0)).expect("`single` takes everything");

    let mut shares = vec![Vec::new(); algorithms.len()];
    items.iter().zip(class_of).for_each(|(&item, class)| shares[best[class as usize]].push(item));
    algorithms.into_iter().zip(shares).filter(|(_, items)| !items.is_empty()).collect()
}

/// The classes, and the index of each item's.
fn classify(census: &Census, items: &[Item]) -> (Vec<Class>, Vec<u16>) {
    /// Counts within a factor of about √2 are alike.
    fn level(count: usize) -> usize {
        (count as u64).saturating_mul(count as u64).ilog2() as usize
    }

    let uses = census.uses(items);
    let repeats: usize = uses.iter().filter(|&&uses| uses > 1).sum();
    let (mut classes, mut indices, mut last) = (Vec::new(), BTreeMap::new(), None);
    let class_of = |&item: &Item| {
        let (form, signer) = (census.form(item), census.signer(item));
        let (uses, forecast) = (uses[signer], census.forecast(signer, uses[signer]));
        let key = (form, level(uses), level(forecast));
        let index =
            last.filter(|&(last, _)| last == key).map(|(_, index)| index).unwrap_or_else(|| {
                *indices.entry(key).or_insert_with(|| {
                    let (history, room) =
                        (forecast as f64 / uses as f64, census.room(uses, repeats));
                    let load = Load { records: 0.0, uses: uses as f64, history, room };
                    classes.push(Class { form, load });
                    classes.len() - 1
                })
            });
        last = Some((key, index));
        classes[index].load.records += 1.0;
        index as u16
    };
    let class_of = items.iter().map(class_of).collect();
    (classes, class_of)
}
