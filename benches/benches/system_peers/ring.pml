/* The election of crates/fsm-system/examples/ring.rs, with falling ranks. The harness defines N. */
mtype = { Rank, Winner };
chan link[N] = [N + 1] of { mtype, byte };
byte leaders;

proctype voter(chan in, out; byte rank) {
  bool beaten;
  byte got;
  xr in;
  xs out;
  out!Rank(rank);
  do
  :: in?Rank(got) ->
    if
    :: got > rank -> beaten = true; out!Rank(got)
    :: got == rank && !beaten -> leaders++; assert(leaders == 1); out!Winner(got)
    :: else
    fi;
    got = 0
  :: in?Winner(got) ->
    if
    :: beaten -> out!Winner(got)
    :: else
    fi;
    break
  od
}

init {
  byte i;
  atomic {
    for (i : 0 .. N - 1) {
      run voter(link[i], link[(i + 1) % N], N - 1 - i)
    }
  }
}
