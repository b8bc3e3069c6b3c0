//! Picks the wanted values out of a JSON object, by member name or by JSON Pointer (RFC 6901).

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::flat;
use crate::engine::format::case;

/// The paths of the wanted values, as a tree. Each value has a slot to go in, numbered below 64.
#[derive(Clone, Default)]
pub struct Selector {
    branches: Vec<Branch>,
    /// Bit i of an entry is set if the name of branch i falls in that [`bucket`].
    buckets: [u64; 32],
}

/// A hash that all the cases of a name share, and that few other names do.
#[inline]
fn bucket(name: &str) -> usize {
    let fold = |c: Option<char>| c.map_or(0, |c| case::fold(c) as usize);
    (fold(name.chars().next()) + 2 * fold(name.chars().next_back())) % 32
}

/// The names that lead to a source's value, from the outside in. There is at least one.
pub fn path_of(source: &str) -> Vec<String> {
    let Some(pointer) = source.strip_prefix('/') else { return vec![source.into()] };
    pointer.split('/').map(|token| token.replace("~1", "/").replace("~0", "~")).collect()
}

/// A member of an object, or an item of an array.
#[derive(Clone, Default)]
struct Branch {
    name: String,
    /// The slots that its value goes in.
    slots: SlotSet,
    /// Those of them that take a `null` as they take any other value.
    null_slots: SlotSet,
    /// The slots that its value, or a value inside it, goes in.
    all_slots: SlotSet,
    inside: Selector,
}

/// For each slot, the JSON of its value. It stays JSON until it is needed, so a record borrows from
/// its line. A caller that has no use for the last slots may leave them off.
type Slots<'a> = [Option<&'a str>];

/// Bit i stands for slot i.
pub type SlotSet = u64;

/// A member that is wanted stands twice in its object, perhaps in another letter case. Readers
/// disagree on which of the two counts.
#[derive(Debug, thiserror::Error)]
#[error("duplicate field `{}`, in this or another letter case", .0.escape_debug())]
pub struct Repeated(pub String);

impl Selector {
    /// `source` is a pointer if it starts with `/`, and else the name of a member. A `null` there
    /// leaves the slot empty.
    pub fn add(&mut self, source: &str, slot: usize) {
        self.add_path(&path_of(source), slot);
    }

    /// [`Self::add`], for a slot that a `null` fills too.
    pub fn add_with_null(&mut self, source: &str, slot: usize) {
        self.add_path(&path_of(source), slot).null_slots |= 1 << slot;
    }

    /// Gives the branch at the path's end.
    fn add_path(&mut self, path: &[String], slot: usize) -> &mut Branch {
        let index = self.position(&path[0]).unwrap_or_else(|| {
            self.buckets[bucket(&path[0])] |= 1 << self.branches.len();
            self.branches.push(Branch { name: path[0].clone(), ..Branch::default() });
            self.branches.len() - 1
        });
        let branch = &mut self.branches[index];
        branch.all_slots |= 1 << slot;
        match &path[1..] {
            [] => {
                branch.slots |= 1 << slot;
                branch
            }
            rest => branch.inside.add_path(rest, slot),
        }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.branches.iter().position(|branch| branch.name == name)
    }

    /// Notes the next member of an object in `met`, and gives its branch if it is wanted.
    #[inline]
    fn meet(&self, name: &str, met: &mut Met) -> Result<Option<usize>, Repeated> {
        let (mut left, mut found) = (self.buckets[bucket(name)], None);
        while left != 0 {
            let index = left.trailing_zeros() as usize;
            left &= left - 1;
            let branch = &self.branches[index];
            let (slots, is_exact) = (branch.all_slots, branch.name == name);
            if !is_exact && !case::same(&branch.name, name) {
                continue;
            }
            if met.exact & slots != 0 || (is_exact && met.variants & slots != 0) {
                return Err(Repeated(branch.name.clone()));
            }
            match is_exact {
                true => (met.exact, found) = (met.exact | slots, Some(index)),
                false => met.variants |= slots,
            }
        }
        Ok(found)
    }

    /// Fills the slots, and gives those that stay empty only because a member on their path is in
    /// another letter case. A [`Repeated`] member on the way to a wanted value is an error.
    pub fn select<'a>(&self, json: &'a str, slots: &mut Slots<'a>) -> serde_json::Result<SlotSet> {
        let mut deserializer = serde_json::Deserializer::from_str(json);
        let variants = deserializer.deserialize_any(Selection { selector: self, slots })?;
        deserializer.end().map(|()| variants)
    }

    /// [`Self::select`] for the [simplest lines](flat). After `None`, some slots may be filled.
    pub fn select_flat<'a>(
        &self,
        line: &'a str,
        order: &mut MemberOrder,
        slots: &mut Slots<'a>,
    ) -> Option<SlotSet> {
        const MOST_MEMBERS: usize = 64;

        let mut members = flat::FlatLine::of(line)?;
        for place in 0..MOST_MEMBERS {
            if !order.0.get(place).is_some_and(|known| members.skip(&known.opening)) {
                let (name, opening) = members.name()?;
                order.0.truncate(place);
                let mut met = order.0.last().map_or(Met::default(), |known| known.met);
                let branch = self.meet(name, &mut met).ok()?;
                order.0.push(KnownMember { opening, branch, met });
            }
            let ((json, is_last), known) = (members.value()?, &order.0[place]);
            if let Some(index) = known.branch {
                fill(slots, self.branches[index].slots, json);
            }
            if is_last {
                return Some(known.met.variants);
            }
        }
        None
    }
}

/// The members of the last line that one selector has read. The next line most often has the same,
/// and then its names need no second look.
#[derive(Clone, Default)]
pub struct MemberOrder(Vec<KnownMember>);

#[derive(Clone)]
struct KnownMember {
    opening: flat::Opening,
    branch: Option<usize>,
    /// What the line has had up to and with this member.
    met: Met,
}

/// The branches that an object has had so far, each as its slots.
#[derive(Clone, Copy, Default)]
struct Met {
    exact: SlotSet,
    /// The branches that were met in another letter case.
    variants: SlotSet,
}

#[inline]
fn fill<'a>(slots: &mut Slots<'a>, mut left: SlotSet, json: &'a str) {
    while left != 0
        && let Some(slot) = slots.get_mut(left.trailing_zeros() as usize)
    {
        *slot = Some(json);
        left &= left - 1;
    }
}

impl Branch {
    /// Takes the branch's value, and gives what [`Selector::select`] does.
    fn take<'a, E: Error>(&self, value: &'a RawValue, slots: &mut Slots<'a>) -> Result<SlotSet, E> {
        let json = value.get();
        fill(slots, if json == "null" { self.null_slots } else { self.slots }, json);
        if self.inside.branches.is_empty() || !json.starts_with(['{', '[']) {
            return Ok(0);
        }
        self.inside.select(json, slots).map_err(|error| E::custom(super::cause_of(&error)))
    }
}

struct Selection<'s, 'a> {
    selector: &'s Selector,
    slots: &'s mut Slots<'a>,
}

/// A member's name, which is copied only if it has escapes.
#[derive(Deserialize)]
pub struct Name<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl<'a> Visitor<'a> for Selection<'_, 'a> {
    type Value = SlotSet;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<SlotSet, M::Error> {
        let (mut met, mut inside) = (Met::default(), 0);
        while let Some(Name(name)) = map.next_key()? {
            match self.selector.meet(&name, &mut met).map_err(Error::custom)? {
                None => _ = map.next_value::<IgnoredAny>()?,
                Some(index) => {
                    inside |= self.selector.branches[index].take(map.next_value()?, self.slots)?;
                }
            }
        }
        Ok(met.variants | inside)
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut items: S) -> Result<SlotSet, S::Error> {
        let (mut number, mut inside) = (0_usize, 0);
        while let Some(item) = items.next_element()? {
            if let Some(index) = self.selector.position(&number.to_string()) {
                inside |= self.selector.branches[index].take(item, self.slots)?;
            }
            number += 1;
        }
        Ok(inside)
    }
}

/// An object's members in order, repeated ones too.
pub struct Members<'a>(pub Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Members<'a> {
    pub fn of(json: &'a str) -> serde_json::Result<Self> {
        let mut deserializer = serde_json::Deserializer::from_str(json);
        let members = deserializer.deserialize_map(Self(Vec::new()))?;
        deserializer.end().map(|()| members)
    }

    /// The value of the member that has exactly this name, if there is one.
    pub fn only(&self, name: &str) -> Result<Option<&'a RawValue>, Repeated> {
        let Some(&(_, value)) = self.0.iter().find(|(member, _)| member == name) else {
            return Ok(None);
        };
        let second = self.0.iter().filter(|(member, _)| case::same(member, name)).nth(1);
        second.map_or(Ok(Some(value)), |_| Err(Repeated(name.into())))
    }

    pub fn has_in_any_case(&self, name: &str) -> bool {
        self.0.iter().any(|(member, _)| case::same(member, name))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some((Name(name), value)) = map.next_entry()? {
            self.0.push((name, value));
        }
        Ok(self)
    }
}

/// How `--field` would name an object's values: the outermost by name, and deeper ones by pointer. Of
/// an array of objects, the first is looked into.
pub fn leaves(json: &str) -> Vec<String> {
    let mut sources = Vec::new();
    push_leaves(json, "", &mut sources);
    sources
}

fn push_leaves(json: &str, pointer: &str, sources: &mut Vec<String>) {
    const DEEPEST: usize = 4;

    for (name, value) in Members::of(json).map_or(Vec::new(), |members| members.0) {
        let path = format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"));
        let is_shallow = path.matches('/').count() < DEEPEST;
        if is_shallow && value.get().starts_with('{') {
            push_leaves(value.get(), &path, sources);
        } else if let Some(first) = first_object(value.get()).filter(|_| is_shallow) {
            push_leaves(first.get(), &format!("{path}/0"), sources);
        } else if pointer.is_empty() && !name.starts_with('/') {
            sources.push(name.into());
        } else {
            sources.push(path);
        }
    }
}

/// The first item of an array, if that is an object.
fn first_object(json: &str) -> Option<&RawValue> {
    let items = json.strip_prefix('[')?.trim_ascii_start();
    let first = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(items));
    first.ok().filter(|first| first.get().starts_with('{'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selector(sources: &[&str]) -> Selector {
        let mut selector = Selector::default();
        (0..).zip(sources).for_each(|(slot, source)| selector.add(source, slot));
        selector
    }

    #[test]
    fn pointers_reach_members_and_items() {
        let selector = selector(&["a", "/a/b~1c/1", "/~0", "/a/none", "/n/deeper"]);
        let mut slots = [None; 5];
        selector.select(r#"{"a":{"b/c":[1,"2"]},"\u007e":3,"n":null}"#, &mut slots).unwrap();
        assert_eq!(slots, [Some(r#"{"b/c":[1,"2"]}"#), Some(r#""2""#), Some("3"), None, None]);
        let error = selector.select(r#"{"a":{"none":1,"none":2}}"#, &mut slots).unwrap_err();
        assert!(error.to_string().starts_with("duplicate field `none`"), "{error}");
    }

    /// Names and values are compared and searched sixteen bytes at a time.
    #[test]
    fn the_shortcut_tells_names_of_every_length_apart() {
        for len in 0..20 {
            let stem = "n".repeat(len);
            let (selector, mut order) = (selector(&[&format!("{stem}a")]), MemberOrder::default());
            for end in ["a", "a", "b", "a", "ab", "", "a"] {
                let value = format!("\"{stem}\"");
                let line = format!(r#"{{"{stem}{end}":{value},"other":"0123456789abcdef"}}"#);
                let mut slots = [None];
                selector.select_flat(&line, &mut order, &mut slots).expect(&line);
                assert_eq!(slots[0], (end == "a").then_some(&value[..]), "{line}");
            }
        }
    }

    /// Every line one or two edits away from a record, as far as the shortcut takes it.
    #[test]
    fn the_shortcut_agrees_with_the_parser() {
        let edits = |line: &str| {
            let pieces = [
                "",
                "\"",
                ",",
                ":",
                "{",
                "}",
                "0",
                "-",
                " ",
                "\\",
                "\t",
                "é",
                "R",
                r#","R":1"#,
                r#","r":1"#,
            ];
            let spots = (0..=line.len()).flat_map(|at| [(at, at), (at, at + 1)]);
            let sides = spots.filter_map(|(from, to)| line.get(..from).zip(line.get(to..)));
            sides.flat_map(|(a, b)| pieces.map(|piece| [a, piece, b].concat())).collect::<Vec<_>>()
        };
        let (selector, mut order, mut taken) = (selector(&["id", "R"]), MemberOrder::default(), 0);
        for line in
            edits(r#"{"id":10,"x":"","R":"0123456789"}"#).iter().flat_map(|line| edits(line))
        {
            let (mut by_shortcut, mut by_parser) = ([None; 2], [None; 2]);
            if let Some(variants) = selector.select_flat(&line, &mut order, &mut by_shortcut) {
                let expected = selector.select(line.trim_ascii_end(), &mut by_parser).expect(&line);
                assert_eq!((by_shortcut, variants), (by_parser, expected), "{line}");
                taken += 1;
            }
        }
        assert!(taken > 10_000, "{taken}");
    }
}
