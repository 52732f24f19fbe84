fsm_core::automaton! {
    struct A;
    states State { Busy(u8) }
}

fsm_core::automaton! {
    struct B;
    states State { Idle }
    events Event { Go }
    table { Idle + Go if true => Idle; }
}

fsm_core::automaton! {
    struct C;
    states State { Idle }
    events Event { Go }
    table { Idle + Go => Idle / (); }
}

fsm_core::automaton! {
    struct D;
    states State { Idle }
    table {}
}

fsm_core::automaton! {
    struct E;
    states State { Idle, Busy contains { Idle } }
    events Event { Go }
    table {}
}

fsm_core::automaton! {
    struct F;
    states State { final Done contains { Busy } }
    events Event { Go }
    table {}
}

fn main() {}
