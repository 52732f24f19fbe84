fsm_core::automaton! {
    struct Lamp;
    states State { Off, On }
    events Event { Press }
    table { Off + Press => On; }
}

fn main() {}
