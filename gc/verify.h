// With GC_VERIFY=1, checks each minor or concurrent marking before anything is freed.
#pragma once

#include <stddef.h>

void gc_verify_init(void);

// At the start of a marking from nothing.
void gc_verify_reset(void);

// Called by any marker for a word that points into a free block, and for a block in which the
// program has freed an object.
void gc_verify_note_false_pointer(size_t block);

// Ends the program if a full marking would find more. The world must be stopped.
void gc_verify_marks(void);
