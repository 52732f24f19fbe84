// A walk on a line, from its middle. At either end it goes on for ever round a ring of even
// length, which makes two classes of period 2.
dtmc

const int N;

formula size = x = 0 ? N : 2 * N;

module walk
  x : [0..N] init floor(N / 2);
  y : [0..2 * N] init 0;
  [] x > 0 & x < N -> 100/201 : (x' = x - 1) + 101/201 : (x' = x + 1);
  [] x = 0 | x = N -> (1 + mod(y, 3)) / (2 + mod(y, 3)) : (y' = mod(y + 1, size))
                    + 1 / (2 + mod(y, 3)) : (y' = mod(y + size - 1, size));
endmodule
