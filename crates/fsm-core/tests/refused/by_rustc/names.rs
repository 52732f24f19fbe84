fsm_core::automaton! {
    struct Till;
    #[derive(Clone)]
    states Drawer { Any contains { Shut, Open } }
    events Key { Coin(u8), Card(Option<u8>) }
    table {
        Any + Coin(value) => Open;
        Any + Coin(5) => Shut;
        Shut + Card(Some(_)) | Card(None) => ignore;
        Shut + Card => Open;
    }
}

#[allow(non_upper_case_globals)]
const zero: u8 = 0;

fsm_core::automaton! {
    struct Counter;
    #[derive(Clone)]
    states Count { Empty, Some { count: u8 } }
    events Step { Add(u8) }
    table {
        Empty + Add(zero) => Some { count: 0 };
        _ + Add => Some;
    }
}

fsm_core::automaton! {
    struct Panel;
    #[derive(Clone)]
    states Parts { Both regions { Left, Right } }
    events Knob { Turn(u8) }
    table {
        Left + Turn(by) => stay;
        Right + Turn(1) => stay;
        Left + Turn(2) => stay;
    }
}

fn main() {}
