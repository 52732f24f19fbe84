use std::borrow::Cow;

use fsm_core::automaton;
use fsm_core::journal::replay;
use serde::{Deserialize, Serialize};

use crate::accepted;

automaton! {
    struct Till;

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    states State { Idle, Selling { sum: f64, items: Vec<String> } }
    #[derive(Debug, Deserialize)]
    events Event<'a> { Open, Scan { name: Cow<'a, str>, price: f64 }, Pay }
    #[derive(Debug, Serialize)]
    outputs Output { Receipt(usize) }

    table {
        Idle + Open => Selling { sum: 0.0, items: Vec::new() };
        Selling { ref mut sum, ref mut items } + Scan { ref name, price } / {
            *sum += price;
            items.push(name.to_string());
        } => stay;
        Selling { ref items } + Pay / Receipt(items.len()) => Idle;
    }
}

/// A journal that can be read replays, and says how it ended.
pub fn journal(bytes: &[u8]) -> bool {
    accepted(replay(&Till, bytes)).is_some_and(|replayed| !replayed.to_string().is_empty())
}
