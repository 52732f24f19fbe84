fsm_core::automaton! {
    struct M0;
    #[derive(Clone)]
    states S0 { Idle, Busy }
    #[derive(Clone)]
    events E0 { Go, Stop }
    table {
        Idle + Go => Busy;
        Busy => Idle;
        Idle => Busy;
    }
}

fsm_core::automaton! {
    struct M1;
    #[derive(Clone)]
    states S1 { Idle, Busy }
    #[derive(Clone)]
    events E1 { Go, Stop }
    table {
        Idle + Go / raise Stop => Busy;
        Busy + Stop / raise Go => Idle;
    }
}

fsm_core::automaton! {
    struct M2;
    #[derive(Clone)]
    states S2 { Idle }
    #[derive(Clone)]
    events E2 { Go, Stop }
    table {
        Idle + Go / raise Go, raise Go => stay;
    }
}

fsm_core::automaton! {
    struct M3;
    #[derive(Clone)]
    states S3 { Idle }
    #[derive(Clone)]
    events E3 { Go, Stop }
    table {
        Idle + Go / raise Stpo => stay;
        Idle + Stop [true] => reenter Bsy;
    }
}

fsm_core::automaton! {
    struct M4;
    #[derive(Clone)]
    states S4 { Idle }
    #[derive(Clone)]
    events E4 { Go, Stop }
    table {
        Idle + Go [in Idel] => stay;
    }
}

fsm_core::automaton! {
    struct M5;
    #[derive(Clone)]
    states S5 { Both regions { Left contains { A, B }, Right } }
    #[derive(Clone)]
    events E5 { Go, Stop }
    table {
        A + Go => A & B;
        Both + Stop => within B;
        Right + Go => pass Go;
        default Left => Right;
    }
}

fsm_core::automaton! {
    struct M6;
    #[derive(Clone)]
    states S6 { Both regions { Left, final Right } }
    #[derive(Clone)]
    events E6 { Go, Stop }
    table {}
}

fsm_core::automaton! {
    struct M7;
    #[derive(Clone)]
    states S7 { history Last, Idle }
    #[derive(Clone)]
    events E7 { Go, Stop }
    table {}
}

fsm_core::automaton! {
    struct M8;
    #[derive(Clone)]
    states S8 { Idle contains { deep history Last { n: u8 }, A } }
    #[derive(Clone)]
    events E8 { Go, Stop }
    table {}
}

fsm_core::automaton! {
    struct M9;
    #[derive(Clone)]
    states S9 { Idle contains { history Last, A, final End } }
    #[derive(Clone)]
    events E9 { Go, Stop }
    table {
        Last + Go => A;
        End + Go => A;
        A + done => End;
        default A => End;
        output A + _;
    }
}

fsm_core::automaton! {
    struct M10;
    #[derive(Clone)]
    states S10 { Idle, Both regions { Left { n: u8 }, Right } }
    #[derive(Clone)]
    events E10 { Go, Stop }
    table {
        Idle + Go => Right;
    }
}

fsm_core::automaton! {
    struct M11;
    #[derive(Clone)]
    states S11 { Idle, Busy contains { A, B { n: u8 = 0 } } }
    #[derive(Clone)]
    events E11 { Go, Stop }
    table {
        Idle + Go => Busy { n: 1 };
    }
}

fsm_core::automaton! {
    struct M12;
    #[derive(Clone)]
    states S12 { Both regions { Left contains { A, B }, Right } }
    #[derive(Clone)]
    events E12 { Go, Stop }
    table {
        Right + Go => stay;
    }
}

fsm_core::automaton! {
    struct M13;
    #[derive(Clone)]
    states S13 { Idle, Busy }
    #[derive(Clone)]
    events E13 { Go, Stop }
    table {
        Idle + after 5 => Busy;
    }
}

fsm_core::automaton! {
    struct M14;
    #[derive(Clone)]
    states S14 { Idle, Busy }
    #[derive(Clone)]
    events E14 { Go, Stop }
    table {
        Idle + after 5s => defer;
        Busy => defer;
    }
}

fsm_core::automaton! {
    struct M15;
    #[derive(Clone)]
    states S15 { Both regions { Left, Right } }
    #[derive(Clone)]
    events E15 { Go, Stop }
    table {
        timer Left / Go after 1s;
        timer Right / Go after 2s;
    }
}

fsm_core::automaton! {
    struct M16;
    #[derive(Clone)]
    states S16 { Both { item: Option<u8> = None } regions { Left, Right } }
    #[derive(Clone)]
    events E16 { Go, Stop }
    table {
        Left { ref mut item } + Go / { *item = None } => stay;
        Right { item: Some(item) } + Go / drop(item) => stay;
    }
}

fsm_core::automaton! {
    struct Keys;
    #[derive(Clone)]
    states Mode { Idle }
    type Event = char;
    table { Idle + after 1s => Idle; }
}

fn main() {}
