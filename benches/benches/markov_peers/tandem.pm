// Two queues in a row. A job that finds the first full is lost, and the second blocks the first.
dtmc

const int N;

module queues
  a : [0..N] init 0;
  b : [0..N] init 0;
  [] true -> 10/31 : (a' = min(a + 1, N))
           + 11/31 : (a' = (a > 0 & b < N) ? a - 1 : a) & (b' = (a > 0 & b < N) ? b + 1 : b)
           + 10/31 : (b' = max(b - 1, 0));
endmodule

// The part of a server's attention that each job gets.
rewards
  true : 1 / (1 + a + b);
endrewards
