// Follows frame pointers. The C library may keep none, so its frames are searched for the next one.
#include "rts/frames.h"

#include <elf.h>
#include <stdbool.h>
#include <ucontext.h>
#include <unistd.h>

#define LARGEST_FRAME_BYTES (1 << 20)
#define MOST_SEARCHED_WORDS 2048
#define CONVINCING_DEPTH 16

// From the linker.
extern const Elf64_Ehdr __ehdr_start;
extern const char etext[];

struct frame {
    uintptr_t outer;
    uintptr_t return_address;
};

static bool is_in_program(uintptr_t address) {
    return address > (uintptr_t)&__ehdr_start && address < (uintptr_t)etext;
}

// Through a pipe, so that a bad address is an error and not a second fault.
static bool read_frame(const int ends[2], uintptr_t address, struct frame *frame) {
    ssize_t bytes = write(ends[1], (const void *)address, sizeof *frame);
    return bytes > 0 && read(ends[0], frame, sizeof *frame) == sizeof *frame &&
           is_in_program(frame->return_address) && frame->outer > address &&
           frame->outer - address < LARGEST_FRAME_BYTES;
}

// Dead frames lie about too, but their chains seldom go as far up the stack as the living one.
static uintptr_t search_frames(const int ends[2], uintptr_t stack) {
    uintptr_t best = 0, best_end = 0;
    for (int words = 0; words < MOST_SEARCHED_WORDS; words++, stack += sizeof stack) {
        uintptr_t end = stack;
        struct frame frame;
        int depth = 0;
        for (; depth < CONVINCING_DEPTH && read_frame(ends, end, &frame); depth++)
            end = frame.outer;
        if (depth == CONVINCING_DEPTH)
            return stack;
        if (depth > 0 && end > best_end) {
            best = stack;
            best_end = end;
        }
    }
    return best;
}

int rts_frames_find(const void *context, uintptr_t *addresses, int most) {
    const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
#ifdef __x86_64__
    uintptr_t code = machine->gregs[REG_RIP], stack = machine->gregs[REG_RSP];
    uintptr_t next = machine->gregs[REG_RBP];
#else
    uintptr_t code = machine->pc, stack = machine->sp, next = machine->regs[29];
#endif
    uintptr_t bias = __ehdr_start.e_type == ET_DYN ? (uintptr_t)&__ehdr_start : 0;
    int count = 0, ends[2];
    if (is_in_program(code))
        addresses[count++] = code - bias;
    if (pipe(ends))
        return count;

    struct frame frame;
    if (!is_in_program(code))
        next = search_frames(ends, stack);
    for (; count < most && read_frame(ends, next, &frame); next = frame.outer)
        addresses[count++] = frame.return_address - 1 - bias; // Within the call.
    close(ends[0]);
    close(ends[1]);
    return count;
}
