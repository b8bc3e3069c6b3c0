//! Picks the wanted values out of a JSON object, by member name or by JSON Pointer (RFC 6901).

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::flat;

/// The paths of the wanted values, as a tree. Each value has a slot to go in, numbered below 32.
#[derive(Clone, Default)]
pub struct Selector {
    branches: Vec<Branch>,
}

/// A member of an object, or an item of an array.
#[derive(Clone)]
struct Branch {
    name: String,
    /// Bit i is set if its own value goes in slot i.
    slots: u32,
    inside: Selector,
}

/// For each slot, the JSON of its value. It stays that until it is needed, so a record borrows from
/// its line. A `null` leaves its slot empty.
type Slots<'a> = [Option<&'a str>];

impl Selector {
    /// `source` is a pointer if it starts with `/`, and else the name of a member.
    pub fn add(&mut self, source: &str, slot: usize) {
        let path = match source.strip_prefix('/') {
            Some(pointer) => pointer
                .split('/')
                .map(|token| token.replace("~1", "/").replace("~0", "~"))
                .collect(),
            None => vec![source.to_owned()],
        };
        self.add_path(&path, slot);
    }

    fn add_path(&mut self, path: &[String], slot: usize) {
        let index = self.position(&path[0]).unwrap_or_else(|| {
            let (name, inside) = (path[0].clone(), Self::default());
            self.branches.push(Branch { name, slots: 0, inside });
            self.branches.len() - 1
        });
        match &path[1..] {
            [] => self.branches[index].slots |= 1 << slot,
            rest => self.branches[index].inside.add_path(rest, slot),
        }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.branches.iter().position(|own| own.name == name)
    }

    /// A repeated member on the way to a wanted value is an error, since readers disagree on which
    /// of the two counts.
    pub fn select<'a>(&self, json: &'a str, slots: &mut Slots<'a>) -> serde_json::Result<()> {
        let mut deserializer = serde_json::Deserializer::from_str(json);
        deserializer.deserialize_any(Selection { selector: self, slots })?;
        deserializer.end()
    }

    /// [`Self::select`] for the [simplest lines](flat). After `None`, some slots may be filled.
    pub fn select_flat<'a>(
        &self,
        line: &'a str,
        order: &mut MemberOrder,
        slots: &mut Slots<'a>,
    ) -> Option<()> {
        const MOST_MEMBERS: usize = 64;

        let (mut members, mut seen) = (flat::FlatLine::of(line)?, Seen::default());
        for place in 0..MOST_MEMBERS {
            if !order.0.get(place).is_some_and(|known| members.skip(&known.opening)) {
                let (name, opening) = members.name()?;
                order.0.truncate(place);
                order.0.push(KnownMember { opening, branch: self.position(name) });
            }
            let (json, is_last) = members.value()?;
            if let Some(index) = order.0[place].branch {
                self.branches[index].fill(slots, Some(json));
                seen.insert(index).then_some(())?;
            }
            if is_last {
                return Some(());
            }
        }
        None
    }
}

/// The members of the last line that one selector has read. The next line most often has the same.
#[derive(Default)]
pub struct MemberOrder(Vec<KnownMember>);

struct KnownMember {
    opening: flat::Opening,
    branch: Option<usize>,
}

/// A set of the branches of one selector, which has fewer than 32.
#[derive(Default)]
struct Seen(u32);

impl Seen {
    fn insert(&mut self, index: usize) -> bool {
        let before = self.0;
        self.0 |= 1 << index;
        self.0 != before
    }
}

impl Branch {
    #[inline]
    fn fill<'a>(&self, slots: &mut Slots<'a>, json: Option<&'a str>) {
        let mut left = self.slots;
        while left != 0 {
            slots[left.trailing_zeros() as usize] = json;
            left &= left - 1;
        }
    }

    fn take<'a, E: Error>(&self, value: &'a RawValue, slots: &mut Slots<'a>) -> Result<(), E> {
        let json = value.get();
        self.fill(slots, Some(json).filter(|&json| json != "null"));
        if self.inside.branches.is_empty() || !json.starts_with(['{', '[']) {
            return Ok(());
        }
        self.inside.select(json, slots).map_err(|error| E::custom(super::cause_of(&error)))
    }
}

struct Selection<'s, 'a> {
    selector: &'s Selector,
    slots: &'s mut Slots<'a>,
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Visitor<'a> for Selection<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        let mut seen = Seen::default();
        while let Some(Name(name)) = map.next_key()? {
            match self.selector.position(&name) {
                None => _ = map.next_value::<IgnoredAny>()?,
                Some(index) if seen.insert(index) => {
                    self.selector.branches[index].take(map.next_value()?, self.slots)?;
                }
                Some(_) => {
                    return Err(Error::custom(format!(
                        "duplicate field `{}`",
                        name.escape_debug()
                    )));
                }
            }
        }
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut items: S) -> Result<(), S::Error> {
        let mut number = 0_usize;
        while let Some(item) = items.next_element()? {
            if let Some(index) = self.selector.position(&number.to_string()) {
                self.selector.branches[index].take(item, self.slots)?;
            }
            number += 1;
        }
        Ok(())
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

    /// The value of the member, unless it is missing or repeated.
    pub fn only(&self, name: &str) -> Option<&'a RawValue> {
        let mut values = self.0.iter().filter(|(own, _)| own == name).map(|&(_, value)| value);
        values.next().xor(values.next())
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

/// How `--field` would name an object's values: its own by name, and deeper ones by pointer.
pub fn leaves(json: &str) -> Vec<String> {
    let mut sources = Vec::new();
    push_leaves(json, "", &mut sources);
    sources
}

fn push_leaves(json: &str, pointer: &str, sources: &mut Vec<String>) {
    const DEEPEST: usize = 4;

    for (name, value) in Members::of(json).map_or(Vec::new(), |members| members.0) {
        let own = format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"));
        if value.get().starts_with('{') && own.matches('/').count() < DEEPEST {
            push_leaves(value.get(), &own, sources);
        } else if pointer.is_empty() && !name.starts_with('/') {
            sources.push(name.into());
        } else {
            sources.push(own);
        }
    }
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
            let pieces =
                ["", "\"", ",", ":", "{", "}", "0", "-", " ", "\\", "\t", "é", "R", r#","R":1"#];
            let spots = (0..=line.len()).flat_map(|at| [(at, at), (at, at + 1)]);
            let sides = spots.filter_map(|(from, to)| line.get(..from).zip(line.get(to..)));
            sides.flat_map(|(a, b)| pieces.map(|piece| [a, piece, b].concat())).collect::<Vec<_>>()
        };
        let (selector, mut order, mut taken) = (selector(&["id", "R"]), MemberOrder::default(), 0);
        for line in
            edits(r#"{"id":10,"x":"","R":"0123456789"}"#).iter().flat_map(|line| edits(line))
        {
            let (mut by_shortcut, mut by_parser) = ([None; 2], [None; 2]);
            if selector.select_flat(&line, &mut order, &mut by_shortcut).is_some() {
                selector.select(line.trim_ascii_end(), &mut by_parser).expect(&line);
                assert_eq!(by_shortcut, by_parser, "{line}");
                taken += 1;
            }
        }
        assert!(taken > 10_000, "{taken}");
    }
}
