//! The page of `bluff audit`.

use relay_sim::bluff::{Exploit, Machine};

use crate::failure::Failure;
use crate::page::{refusal, tabs};

pub fn holes(machine: &Machine, exploits: &[Exploit]) -> Result<String, Failure> {
    tabs(
        "The audit of the bluffing machine",
        exploits,
        |number, exploit| {
            let scene = exploit
                .film(machine)?
                .scene(format!("{number}. {}", exploit.name()));
            scene.map_err(|error| refusal(&error, ""))
        },
    )
}
