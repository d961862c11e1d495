// Bytes outside the collected heap, and numbers and byte strings within them.
#include "bytes.h"

#include <stdlib.h>
#include <string.h>

#include "rts/logging.h"

#define MORE_BITS 0x80

void *db_must_have(void *memory) {
    if (!memory)
        rts_fatal(NULL, "Out of memory for the database's records.");
    return memory;
}

void db_fail_damaged(void) {
    rts_fatal(NULL, "The state in the database is damaged. It was left as it is.");
}

void db_put_raw(struct db_buffer *buffer, struct db_view bytes) {
    if (!bytes.size)
        return;
    if (bytes.size > buffer->capacity - buffer->size) {
        buffer->capacity = 2 * buffer->capacity + bytes.size;
        buffer->data = db_must_have(realloc(buffer->data, buffer->capacity));
    }
    memcpy(buffer->data + buffer->size, bytes.data, bytes.size);
    buffer->size += bytes.size;
}

void db_put_number(struct db_buffer *buffer, int64_t number) {
    uint8_t bytes[10];
    size_t size = 0;
    uint64_t bits = (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
    for (; bits >= MORE_BITS; bits >>= 7)
        bytes[size++] = (uint8_t)(bits | MORE_BITS);
    bytes[size++] = (uint8_t)bits;
    db_put_raw(buffer, (struct db_view){bytes, size});
}

void db_put_string(struct db_buffer *buffer, struct db_view bytes) {
    db_put_number(buffer, (int64_t)bytes.size);
    db_put_raw(buffer, bytes);
}

static struct db_view take_raw(struct db_view *input, size_t size) {
    if (size > input->size)
        db_fail_damaged();
    struct db_view taken = {input->data, size};
    *input = (struct db_view){input->data + size, input->size - size};
    return taken;
}

int64_t db_take_number(struct db_view *input) {
    uint64_t bits = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint8_t byte = *take_raw(input, 1).data;
        bits |= (uint64_t)(byte & ~MORE_BITS) << shift;
        if (byte < MORE_BITS)
            return (int64_t)(bits >> 1 ^ -(bits & 1));
    }
    db_fail_damaged();
}

struct db_view db_take_string(struct db_view *input) {
    return take_raw(input, (size_t)db_take_number(input));
}
