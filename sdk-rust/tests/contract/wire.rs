//! Holds the Rust messages to the `.proto` files: every name, number and type, in both directions.

use std::collections::BTreeSet;
use std::fs;

/// A message or an enum, a member, its number and its type. Case and underscores are dropped.
type Declarations = BTreeSet<[String; 4]>;

fn words(path: &str) -> Vec<String> {
    let text = fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let code: Vec<_> = text
        .lines()
        .flat_map(|line| line.split("//").next())
        .collect();
    let code = code
        .join(" ")
        .replace("spark.datasource.", "")
        .replace('_', "")
        .replace(['{'], " { ")
        .replace(['}'], " } ")
        .replace(';', " ; ");
    let words = code.split(|letter: char| !letter.is_alphanumeric() && !"{};".contains(letter));
    words
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn from_proto(path: &str) -> Declarations {
    let words = words(path);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let mut declarations = Declarations::new();
    let mut scopes: Vec<String> = Vec::new();
    for statement in words.split_inclusive(|word| ["{", "}", ";"].contains(word)) {
        let scope = scopes.last().cloned().unwrap_or_default();
        let mut declare = |owner: &str, name: &str, number: &str, kind: String| {
            declarations.insert([owner.into(), name.into(), number.into(), kind]);
        };
        match *statement {
            ["}"] => drop(scopes.pop()),
            [_, name, "{"] => {
                let nested = scope == "datatype" && statement[0] == "message";
                let name = if nested {
                    format!("{name}type")
                } else if statement[0] == "oneof" && scope.ends_with("companion") {
                    format!("extension{name}")
                } else {
                    name.into()
                };
                declare(&name, "", "", String::new());
                scopes.push(name);
            }
            _ if scope.is_empty() => {}
            [value, number, ";"] => declare(
                &scope,
                value.strip_prefix(&scope).unwrap(),
                number,
                String::new(),
            ),
            [kind, name, number, ";"] if scope == "kind" && kind != "structtype" => {
                declare(&scope, name, number, format!("{kind}type"));
            }
            [ref kind @ .., name, number, ";"] => declare(&scope, name, number, kind.join(" ")),
            _ => panic!("unexpected {statement:?}"),
        }
    }
    declarations
}

fn from_rust(path: &str) -> Declarations {
    let words = words(path);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let mut declarations = Declarations::new();
    let mut oneofs = Vec::new();
    for item in words.split(|word| *word == "derive").skip(1) {
        let brace = item.iter().position(|word| *word == "{").unwrap();
        let (owner, body) = (item[brace - 1], &item[brace + 1..item.len() - 1]);
        let mut declare = |name: &str, number: &str, kind: String| {
            declarations.insert([owner.into(), name.into(), number.into(), kind]);
        };
        declare("", "", String::new());
        if item[..brace].contains(&"enumeration") {
            body.chunks(2)
                .for_each(|value| declare(value[0], value[1], String::new()));
            continue;
        }
        for field in body.split(|word| *word == "prost").skip(1) {
            let Some(tag) = field.iter().position(|word| *word == "tag") else {
                let tags = field[3..].iter().take_while(|word| **word != "pub");
                oneofs.push((field[1], tags.copied().collect::<BTreeSet<_>>()));
                continue;
            };
            let name = field[tag + 2..]
                .iter()
                .find(|word| **word != "pub")
                .unwrap();
            let kind = match field[0] {
                "message" => field[field.len() - 1],
                "enumeration" => field[1],
                "btreemap" => &format!("map {} {}", field[1], field[2]),
                scalar => scalar,
            };
            let label = if field[..tag].contains(&"repeated") {
                "repeated "
            } else if field[..tag].contains(&"optional") && field[0] != "message" {
                "optional "
            } else {
                ""
            };
            declare(name, field[tag + 1], format!("{label}{kind}"));
        }
    }
    // Prost skips a member of a oneof whose number is missing from the field's list.
    for (oneof, tags) in oneofs {
        let members = declarations
            .iter()
            .filter(|[owner, name, ..]| owner == oneof && !name.is_empty());
        assert_eq!(
            tags,
            members.map(|member| member[2].as_str()).collect(),
            "{oneof}"
        );
    }
    declarations
}

#[test]
fn the_messages_are_those_of_the_proto_files() {
    for (proto, rust) in [
        ("spark_datasource", "version1"),
        ("nativesource_extensions", "extensions"),
    ] {
        let proto = from_proto(&format!("../proto/{proto}.proto"));
        let rust = from_rust(&format!("src/wire/{rust}.rs"));
        assert!(!proto.is_empty());
        let differences: Vec<_> = proto.symmetric_difference(&rust).collect();
        assert!(differences.is_empty(), "{differences:?}");
    }
}
