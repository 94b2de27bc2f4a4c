//! Saves a company as JSON and loads it again, with its sharing and its cycles.
//!
//! `cargo run --example graph --features serde`

#![forbid(unsafe_code)]

use gc::serde::Graph;
use gc::{Gc, Trace};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;

#[derive(Serialize, Deserialize)]
struct Company {
    teams: Vec<Gc<Team>>,
}

#[derive(Trace, Serialize, Deserialize)]
struct Team {
    name: String,
    members: RefCell<Vec<Gc<Person>>>,
}

#[derive(Trace, Serialize, Deserialize)]
struct Person {
    name: String,
    teams: RefCell<Vec<Gc<Team>>>,
}

fn person(name: &str) -> Gc<Person> {
    Gc::new(Person {
        name: name.into(),
        teams: RefCell::default(),
    })
}

fn team(name: &str, members: &[Gc<Person>]) -> Gc<Team> {
    let team = Gc::new(Team {
        name: name.into(),
        members: RefCell::new(members.to_vec()),
    });
    for member in members {
        member.teams.borrow_mut().push(team.clone());
    }
    team
}

fn company() -> Company {
    let (ada, bob) = (person("Ada"), person("Bob"));
    let teams = vec![team("Engine", &[ada.clone(), bob]), team("Tools", &[ada])];
    Company { teams }
}

fn main() -> serde_json::Result<()> {
    let error = serde_json::to_string(&company()).unwrap_err();
    println!("without Graph: {error}");

    let json = serde_json::to_string(&Graph(company()))?;
    println!("with Graph: {json}");

    let Graph(Company { teams }) = serde_json::from_str(&json)?;
    let first_member = |team: &Team| team.members.borrow()[0].clone();
    let ada = first_member(&teams[0]);
    assert!(Gc::ptr_eq(&ada, &first_member(&teams[1])));
    assert!(Gc::ptr_eq(&ada.teams.borrow()[1], &teams[1]));
    println!(
        "loaded: {} and {} share one {}, who points back at them",
        teams[0].name, teams[1].name, ada.name
    );

    drop((teams, ada));
    gc::collect();
    assert_eq!(gc::stats().live_objects, 0);
    Ok(())
}
