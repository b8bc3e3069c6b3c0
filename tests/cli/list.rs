//! `ecbv list`

use serde_json::{Value, json};

use crate::support::{CURVES, ecbv};

fn items(arguments: &str) -> Vec<Value> {
    let listing = ecbv(&format!("list {arguments}")).json();
    assert_eq!(listing["format"], 1);
    listing["items"].as_array().unwrap().clone()
}

#[test]
fn every_curve_is_listed_and_answers_to_its_aliases() {
    let curves = items("curves");
    assert_eq!(curves.iter().map(|curve| &curve["name"]).collect::<Vec<_>>(), CURVES);
    for curve in &curves {
        for alias in curve["aliases"].as_array().unwrap() {
            let found = items(&format!("curves --curve {}", alias.as_str().unwrap()));
            assert_eq!(found, std::slice::from_ref(curve));
        }
    }
}

#[test]
fn combinations_say_which_are_safe() {
    let combinations = items("combinations --curve K-233");
    for (algorithm, randomizer, safe) in
        [("single", "none", true), ("n-prime", "none", false), ("n-prime", "numeric", true)]
    {
        let expected = json!({
            "name": format!("K-233/{algorithm}/{randomizer}"), "curve": "K-233",
            "algorithm": algorithm, "randomizer": randomizer, "safe": safe, "max_batch_size": null,
        });
        assert!(combinations.contains(&expected), "{expected}");
    }
}

#[test]
fn tables_have_a_row_for_each_item() {
    for topic in ["curves", "algorithms", "randomizers"] {
        let items = items(topic);
        let names: Vec<_> = items.iter().map(|item| item["name"].as_str().unwrap()).collect();
        for (format, heading, column) in [("text", 1, 0), ("markdown", 2, 1)] {
            let table = ecbv(&format!("list {topic} --format {format}")).ok();
            let rows = table.lines().skip(heading);
            let found: Vec<_> =
                rows.map(|row| row.split_whitespace().nth(column).unwrap()).collect();
            assert_eq!(found, names, "{table}");
        }
    }
}
