//! Who signed a chunk's records, how often, and what the records say of R: all that planning needs.

use std::sync::Mutex;

use foldhash::{HashMap, HashSet};

use super::CostModel;
use crate::engine::batch::shared::Item;
use crate::engine::parallel;
use crate::engine::scheme::{Equation, Reason, Signed};

/// What a record says of its R.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// Only its r.
    Plain,
    /// R takes a lift.
    Sign,
    /// R is given whole.
    Point,
    /// Both u and v are crafted to be short.
    Short,
}

impl Form {
    /// For scalars of `bits` bits, and a record that does or does not claim to know R.
    pub fn of(equation: &Equation, bits: usize, claims: bool) -> Self {
        let is_short = [&equation.v, &equation.u].iter().all(|k| 4 * k.bits() <= 3 * bits);
        match equation.claim.hint.point {
            _ if is_short => Self::Short,
            Some([4, ..]) => Self::Point,
            _ if claims => Self::Sign,
            _ => Self::Plain,
        }
    }
}

/// The distinct keys of some records.
pub struct SignerCounts<'a> {
    pub encoded: Vec<&'a [u8]>,
    /// For each record, the index of its key.
    of_item: Vec<u32>,
}

impl<'a> SignerCounts<'a> {
    pub fn of(records: &[Signed<'a>]) -> Self {
        let (mut indices, mut encoded) = (HashMap::default(), Vec::new());
        let mut previous = None;
        let index = |record: &Signed<'a>| match previous {
            Some((key, index)) if std::ptr::eq(key, record.key) || key == record.key => index,
            _ => {
                if encoded.len() == 256 {
                    indices.reserve(records.len());
                }
                let index = *indices.entry(record.key).or_insert_with(|| {
                    encoded.push(record.key);
                    encoded.len() as u32 - 1
                });
                previous = Some((record.key, index));
                index
            }
        };
        let of_item = records.iter().map(index).collect();
        Self { encoded, of_item }
    }

    pub fn index(&self, item: Item) -> usize {
        self.of_item[item as usize] as usize
    }
}

/// How many records a curve has had, and each of its keys that once signed twice in a chunk.
#[derive(Default)]
pub struct History {
    records: usize,
    signers: HashMap<Vec<u8>, usize>,
    /// Whether the last chunk has been read, so that only those in flight are left.
    pub is_ending: bool,
}

impl History {
    /// Past this many keys it starts afresh.
    const MOST_SIGNERS: usize = 1 << 16;

    /// Forgets the counts of the points that have no table. G's count is that of all records.
    pub fn keep_tabled(
        &mut self,
        key_has_table: &dyn Fn(&[u8]) -> bool,
        generator_has_table: bool,
    ) {
        self.signers.retain(|key, _| key_has_table(key));
        if !generator_has_table {
            self.records = 0;
        }
    }

    /// Adds a key's records, and gives their total.
    fn add(&mut self, key: &[u8], records: usize) -> usize {
        if let Some(total) = self.signers.get_mut(key) {
            *total += records;
            return *total;
        }
        if records > 1 {
            if self.signers.len() == Self::MOST_SIGNERS {
                self.signers.clear();
            }
            self.signers.insert(key.to_vec(), records);
        }
        records
    }
}

pub struct Census<'a> {
    pub model: CostModel,
    pub signers: SignerCounts<'a>,
    forms: Vec<Result<Form, Reason>>,
    /// For each key and last for G, its records so far over those in this chunk.
    growth: Vec<f32>,
    /// For each key, whether it has several items.
    repeats: Vec<bool>,
    is_last: bool,
}

impl<'a> Census<'a> {
    /// Enters the items, which are the records that have a form, in the history.
    pub fn new(
        model: CostModel,
        signers: SignerCounts<'a>,
        forms: Vec<Result<Form, Reason>>,
        history: &Mutex<History>,
    ) -> Self {
        let items: &Vec<_> =
            &(0..).zip(&forms).filter_map(|(item, form)| form.ok().map(|_| item)).collect();
        let (growth, repeats, is_last) = (Vec::new(), Vec::new(), false);
        let mut census = Self { model, signers, forms, growth, repeats, is_last };
        let uses = census.uses(items);
        census.repeats = uses.iter().map(|&uses| uses > 1).collect();
        let ratio = |total: usize, here: usize| total as f32 / here.max(1) as f32;
        let mut history = parallel::lock(history);
        census.is_last = history.is_ending;
        let keys = census.signers.encoded.iter().zip(uses);
        census.growth = keys.map(|(key, here)| ratio(history.add(key, here), here)).collect();
        history.records += items.len();
        census.growth.push(ratio(history.records, items.len()));
        census
    }

    /// For each record, why it is invalid whatever its equation says.
    pub fn rejections(&self) -> Vec<Option<Reason>> {
        self.forms.iter().map(|form| form.err()).collect()
    }

    pub fn records(&self) -> usize {
        self.forms.len()
    }

    /// Whether the record has passed the checks on keys, encodings and ranges.
    pub fn is_item(&self, record: Item) -> bool {
        self.forms[record as usize].is_ok()
    }

    pub fn form(&self, item: Item) -> Form {
        self.forms[item as usize].expect("an item has a form")
    }

    pub fn signer(&self, item: Item) -> usize {
        self.signers.index(item)
    }

    /// Whether the key signed more than one of the chunk's items.
    pub fn repeats(&self, signer: usize) -> bool {
        self.repeats[signer]
    }

    /// The index that stands for G, after those of the keys.
    pub fn generator(&self) -> usize {
        self.signers.encoded.len()
    }

    /// How many of the items each key signed.
    pub fn uses(&self, items: &[Item]) -> Vec<usize> {
        let mut uses = vec![0; self.signers.encoded.len()];
        items.iter().for_each(|&item| uses[self.signer(item)] += 1);
        uses
    }

    pub fn keys_among(&self, items: &[Item]) -> usize {
        items.iter().map(|&item| self.signer(item)).collect::<HashSet<_>>().len()
    }

    /// The multiplications that a table would serve, if the point has `uses` of them in this chunk.
    /// The past is the best guess at the future.
    pub fn forecast(&self, point: usize, uses: usize) -> usize {
        ((uses as f32 * self.growth[point]) as usize).max(uses)
    }

    /// The multiplications that would pay for a larger table. In the last chunk they are known.
    pub fn still_to_come(&self, point: usize, uses: usize) -> usize {
        if self.is_last { uses } else { self.forecast(point, uses) }
    }

    /// The table entries that a key may have, if it has `uses` of the `total` that tables serve.
    pub fn room(&self, uses: usize, total: usize) -> usize {
        (self.model.room_for_keys() as f64 * uses as f64 / total.max(uses) as f64) as usize
    }
}
