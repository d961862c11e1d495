// Bytes outside the collected heap, and numbers and byte strings within them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct db_view {
    const uint8_t *data;
    size_t size;
};

// Zeroed is empty. Its owner frees `data`.
struct db_buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
};

static inline struct db_view db_view_of(const struct db_buffer *buffer) {
    return (struct db_view){buffer->data, buffer->size};
}

// Ends the program if `memory` is NULL.
void *db_must_have(void *memory) __attribute__((returns_nonnull));

void db_put_raw(struct db_buffer *buffer, struct db_view bytes);
void db_put_number(struct db_buffer *buffer, int64_t number);       // A zigzag varint.
void db_put_string(struct db_buffer *buffer, struct db_view bytes); // After its size.

// These take from the front of `input`, and end the program if it is too short.
int64_t db_take_number(struct db_view *input);
struct db_view db_take_string(struct db_view *input);

_Noreturn void db_fail_damaged(void);
