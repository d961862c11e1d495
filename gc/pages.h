// Memory straight from the kernel. Nothing here takes a user-space lock.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The page boundaries at or around an address.
char *gc_page_floor(char *address);
char *gc_page_ceiling(char *address);

// Zeroed, usable memory, or NULL.
void *gc_pages_map(size_t bytes);
void gc_pages_unmap(void *start, size_t bytes);

// Address space that reads as zeros and costs nothing until committed, or NULL.
void *gc_pages_reserve(size_t bytes);

// Makes the pages that hold a reserved range writable. False if the system refuses.
bool gc_pages_commit(void *start, size_t bytes);

// Gives back the pages that lie wholly within a range. They stay usable, and read as zeros.
void gc_pages_release(void *start, size_t bytes);

// The rest is in a file for each system.

// As gc_pages_release(), for whole pages.
void gc_pages_discard(void *start, size_t bytes);

// Faults committed pages in, if the kernel can, without changing what they hold.
void gc_pages_populate(void *start, size_t bytes);

// Asks for huge pages in a range, or forbids them. False, with errno set, if the kernel refuses.
bool gc_pages_set_huge(void *start, size_t bytes, bool huge);
