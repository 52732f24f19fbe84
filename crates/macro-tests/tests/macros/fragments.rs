//! What `macro_rules!` substitutes keeps its meaning in a table.

use machines::automaton;

use crate::run;

#[test]
fn an_expression_keeps_its_grouping_wherever_it_stands() {
    macro_rules! doubler {
        ($base:expr, $either:expr, $output:expr, $small:pat, $negative:expr) => {
            automaton! {
                struct Doubler;
                #[derive(Clone, Debug, PartialEq)]
                states State { Off, On { n: i32, bytes: [u8; $base * 2] } }
                events Event { Go(i32) }
                #[derive(Debug, PartialEq)]
                outputs Output { Say(i32) }
                table {
                    Off + Go [$either && false] => ignore;
                    Off + Go(n @ $small) / Say(n), $output, Say(0) if !$either, { out.emit(Output::Say($negative.pow(2))) }
                        => On { n: $base * 2, bytes: [0; 4] };
                    entry On / Say(vec![$base * 3][0]), Say(7 - $base);
                }
            }
        };
    }
    doubler!(1 + 1, true || false, Say(9), 1 | 2, -3i32);
    let (state, outputs) = run(Doubler, &[Event::Go(2)]);
    assert_eq!(
        state,
        State::On {
            n: 4,
            bytes: [0; 4]
        }
    );
    assert_eq!(outputs, [2, 9, 9, 6, 5].map(Output::Say));
}

#[test]
fn rows_that_a_macro_is_given_can_use_self_and_out() {
    macro_rules! with_rows {
        ($($rows:tt)*) => {
            automaton! {
                struct Meter { step: u8 }
                #[derive(Clone)]
                states State { Only }
                events Event { Theirs, Ours }
                type Output = u8;
                table { $($rows)* Only + Ours / { out.emit(self.step * 2) } => stay; }
            }
        };
    }
    with_rows!(Only + Theirs / { out.emit(self.step) } => stay;);
    assert_eq!(
        run(Meter { step: 3 }, &[Event::Theirs, Event::Ours]).1,
        [3, 6]
    );
}
