// What a concurrent cycle may take from the program's threads. A thread that outruns the marker
// pays for what it allocates in small steps of marking, as in JamaicaVM; and steps and pauses alike
// are spaced so that the program keeps its share of any 10 ms, as in Metronome.
#pragma once

#include <stdint.h>

enum gc_assistance { GC_ASSIST_NEVER, GC_ASSIST_IF_BEHIND, GC_ASSIST_ALWAYS };

// By the background thread: marking is expected to scan `scan_bytes`, and should be done by the
// time that `allocated_bytes` has grown to `allowance_bytes`.
void gc_assist_plan(uint64_t scan_bytes, uint64_t allocated_bytes, uint64_t allowance_bytes);

// By the background thread, around a drain. After closing, no thread is in the pool or enters it.
void gc_assist_open(enum gc_assistance wanted);
void gc_assist_close(void);

// Forgets the other threads, in the child of a fork.
void gc_assist_after_fork(void);

// The calling thread has just taken `bytes`, and the program `allocated_bytes` in this cycle.
void gc_assist_if_behind(uint64_t bytes, uint64_t allocated_bytes);

// Says that a pause has just ended.
void gc_assist_note_pause(uint64_t start_ns);

// Allows no step before this time.
void gc_assist_hold_off(uint64_t until_ns);

// The earliest time for the next pause.
uint64_t gc_assist_next_pause_ns(void);

// The time that all steps have taken.
uint64_t gc_assist_total_ns(void);
