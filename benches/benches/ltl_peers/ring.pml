/* A token ring of N nodes. A node works in rounds of WAITING steps, and may ask for the token after each round. */

#define WAITING 9
#define CRITICAL 10

byte phase[N];
byte holder;

active [N] proctype node() {
    do
    :: d_step { holder != _pid && phase[_pid] < WAITING -> phase[_pid]++ }
    :: d_step { holder != _pid && phase[_pid] == WAITING - 1 -> phase[_pid] = 0 }
    :: d_step { holder == _pid && phase[_pid] == WAITING -> phase[_pid] = CRITICAL }
    :: d_step { holder == _pid && phase[_pid] != WAITING -> phase[_pid] = phase[_pid] % CRITICAL; holder = (_pid + 1) % N }
    od
}

ltl served { [] ((phase[0] == WAITING) -> <> (phase[0] == CRITICAL)) }
