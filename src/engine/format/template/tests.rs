use std::collections::HashMap;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{BuildError, Template, Written};

fn build(template: &Template, values: &[Written]) -> Result<Vec<u8>, BuildError> {
    let mut message = Vec::new();
    template.build(|source| Ok(values[source]), &mut message).map(|()| message)
}

fn message(template: &str, json: &[&str]) -> Result<String, String> {
    let values: Vec<_> = json.iter().map(|json| Written::Json(json)).collect();
    let built = build(&template.parse().unwrap(), &values).map_err(|error| error.to_string())?;
    Ok(String::from_utf8_lossy(&built).into())
}

/// Literals and values share a tiny alphabet, with a digit of the lengths in it, so that every kind of
/// overlap comes up. Each template is tried on all sets of short values.
#[test]
fn one_message_comes_from_one_set_of_values() {
    const LITERALS: [&str; 8] = ["", "|", "|", "1", "||", "|1", "1|", "|1|"];
    const STEPS: [&str; 7] = ["", "", "", "", ":any", ":len", ":sha256"];
    const VALUES: [&str; 9] = ["", "|", "1", "||", "|1", "1|", "11", "|1|", "1|1"];

    let mut random = ChaCha8Rng::seed_from_u64(1);
    let (mut sound, mut colliding) = (0, 0);
    for _ in 0..600 {
        let mut pick = |choices: &[&'static str]| choices[random.random_range(..choices.len())];
        let parts = ["a", "b", pick(&["a", "c"]), pick(&["a", "b", "c"])]
            .map(|source| format!("{{{source}{}}}{}", pick(&STEPS), pick(&LITERALS)));
        let text = parts[..random.random_range(2..=4_usize)].concat();
        let template: Template = text.parse().unwrap();
        let (count, mut seen) = (template.sources().len() as u32, HashMap::new());
        let collision = (0..VALUES.len().pow(count)).find_map(|set| {
            let value = |place| Written::Cell(VALUES[set / VALUES.len().pow(place) % VALUES.len()]);
            let values: Vec<_> = (0..count).map(value).collect();
            seen.insert(build(&template, &values).ok()?, set)
        });
        if template.ambiguity().is_none() {
            assert!(collision.is_none(), "{text}");
            sound += usize::from(seen.len() >= VALUES.len());
        }
        colliding += usize::from(collision.is_some());
    }
    assert!(sound > 200 && colliding > 100, "{sound} {colliding}");
}

#[test]
fn a_value_ends_at_the_first_match_from_its_far_end() {
    for (template, values, expected) in [
        ("{a}|{b}", ["x", "y|z"], Some("x|y|z")),
        ("{a}|{b}", ["x|y", "z"], None),
        ("{a:any}|{b}", ["x|y", "z"], Some("x|y|z")),
        ("{a:any}|{b}", ["x", "y|z"], None),
        ("{a}||{b}", ["x|", "y"], None),
        ("{a}||{b}", ["|x", "|y"], Some("|x|||y")),
        ("{a:any}||{b}", ["x", "|y"], None),
        ("{a:any}||{b}.", ["x|", "y.|"], Some("x|||y.|.")),
        ("{a}|{b}|{b:len}", ["x", "y|z"], Some("x|y|z|3")),
    ] {
        let built = build(&template.parse().unwrap(), &values.map(Written::Cell)).ok();
        assert_eq!(built.as_deref(), expected.map(str::as_bytes), "{template} {values:?}");
    }
}

#[test]
fn a_template_without_clear_boundaries_says_why() {
    for (template, cause) in [
        ("{a}{b}", Some("nothing shows where `{a}` meets `{b}`")),
        ("{a:len}{a}", Some("nothing shows where `{a:len}` meets `{a}`")),
        ("{a}{b:sha256}{c}", Some("nothing shows where `{a}` meets `{b:sha256}`")),
        ("{a:any}|{b:any}", Some("both `{a:any}` and `{b:any}`")),
        ("{a:len:any}|{a}", Some("`{a:len:any}` is a length")),
        ("{a:len}|{b}", Some("`{a:len}` signs the length")),
        ("{a:len:sha256}", Some("`{a:len:sha256}` signs the length")),
        ("{a:sha256}{b}{c:sha256}", None),
        ("{a:len}:{a:sha256}", None),
        ("no value", None),
    ] {
        let found = template.parse::<Template>().unwrap().ambiguity().map(ToString::to_string);
        assert_eq!(found.is_some(), cause.is_some(), "{template}");
        assert!(found.unwrap_or_default().starts_with(cause.unwrap_or("")), "{template}");
    }
}

#[test]
fn steps_and_escapes_give_their_bytes() {
    for (template, json, expected) in [
        (r"{{{a}}}\n\t\x41\\é", r#""\u00e9\"""#, "{é\"}\n\tA\\é"),
        ("{a}", "1.50e0", "1.50e0"),
        ("{dc:a:hex}", r#""6869""#, "hi"),
        ("{a:base64:len} {a:base64:base58}", r#""OHdy""#, "3 hi"),
        ("{a:raw}", r#"{ "b": "\u00e9" }"#, r#"{ "b": "\u00e9" }"#),
        ("{a:raw} {a:jcs}", "null", "null null"),
        ("{a:hex:jcs}", r#""205b20312e305d""#, "[1]"),
        ("{a:sha256:len}.{a}", r#""""#, "32."),
    ] {
        assert_eq!(message(template, &[json]).unwrap(), expected);
    }
}

#[test]
fn bad_syntax_is_named() {
    let wide: String = (0..=super::MAX_SOURCES).map(|source| format!("{{{source}}},")).collect();
    for (template, cause) in [
        ("{a", "never closed"),
        ("{a{b}", "never closed"),
        ("a}", "closes nothing"),
        (r"\r", "backslash"),
        (r"\x4", "backslash"),
        (r"\x0x", "backslash"),
        ("{:hex}", "no source"),
        ("{a:sha256:hex}", "`hex` cannot follow `sha256`"),
        ("{a:hex:raw}", "`raw` cannot follow `hex`"),
        (&wide, "more than 40"),
    ] {
        let error = template.parse::<Template>().err().expect(template).to_string();
        assert!(error.contains(cause), "{template}: {error}");
    }
}

#[test]
fn the_canonical_form_sorts_by_utf16_and_writes_numbers_as_javascript_does() {
    let json = r#"{"\ufb33": [1E30, 4.50, 2e-3, 1e-7, -0, 9007199254740992, 0.1000000000000000055],
                   "😀": "\u0041\/\u000f\u007f", "a": {"b": true, "B": null}, "": false}"#;
    let expected = "{\"\":false,\"a\":{\"B\":null,\"b\":true},\"😀\":\"A/\\u000f\u{7f}\",\
                    \"\u{fb33}\":[1e+30,4.5,0.002,1e-7,0,9007199254740992,0.1]}";
    assert_eq!(message("{a:jcs}", &[json]).unwrap(), expected);
}

#[test]
fn a_large_double_may_be_spelled_exactly_or_as_it_is_signed() {
    let json = "[1e23, 9.9999999999999991611392E+22, 1.0E23, 99999999999999991611392, -9007199254740992.0]";
    let expected = "[1e+23,1e+23,1e+23,1e+23,-9007199254740992]";
    assert_eq!(message("{a:jcs}", &[json]).unwrap(), expected);
}

#[test]
fn a_number_is_no_encoded_text() {
    assert_eq!(message("{a:hex}", &[r#""4e50""#]).unwrap(), "NP");
    assert!(message("{a:hex}", &["4e50"]).unwrap_err().contains("is a number"));
}

#[test]
fn what_readers_would_differ_on_has_no_canonical_form() {
    let deep = "[".repeat(129) + &"]".repeat(129);
    for (json, cause) in [
        (r#"[{"a":1,"\u0061":1}]"#, "duplicate"),
        ("[9007199254740993]", "cannot hold the number 9007199254740993"),
        ("-123456789012345678901234567890", "cannot hold"),
        ("9007199254740993.0", "cannot hold"),
        ("-900719925474099.3e1", "cannot hold"),
        ("9007199254740992.9", "cannot hold"),
        ("1152921504606846980.0", "cannot hold"),
        ("9.9999999999999992E+22", "cannot hold"),
        ("1e400", "cannot hold"),
        (r#""\ud800""#, "escape"),
        (r#"{"a":1} 2"#, "trailing"),
        ("", "EOF"),
        (&deep, "128 deep"),
    ] {
        let error = message("{a:jcs}", &[json]).unwrap_err();
        assert!(error.contains("has no canonical form") && error.contains(cause), "{error}");
    }
}
