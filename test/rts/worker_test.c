// Pinning, I/O, the pause, and cleanups.
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

#include "gc/cleanup.h"
#include "gc/collector.h"
#include "gc/machine.h"
#include "test/rts/harness.h"

RTS_STEP(hop) {
    if (self()->count)
        CHECK_EQ(rts_worker_id(), self()->last);
    if (++self()->count == 3000)
        return finish();
    self()->last = self()->count % (rts_worker_count() + 1);
    CHECK(rts_pin((int)self()->last));
    switch (self()->count % 3) { // Each way of getting to a next step.
    case 0:
        return rts_continue(closure, NULL);
    case 1:
        return rts_await(closure, rts_send(new_probe(), CALL(return_number)));
    default:
        rts_send(self(), closure);
        return rts_done(NULL);
    }
}

TEST(the_step_after_a_pin_runs_on_that_worker) {
    start(4);
    rts_send(new_probe(), CALL(hop));
    run();
}

RTS_STEP(pin_out_of_range) {
    CHECK(!rts_pin(-1));
    CHECK(!rts_pin(rts_worker_count() + 1));
    return finish();
}

TEST(a_pin_needs_a_worker_that_exists) {
    start(2);
    rts_send(new_probe(), CALL(pin_out_of_range));
    run();
}

RTS_STEP(expect_shared_worker) {
    CHECK_NE(rts_worker_id(), 0);
    return finish();
}

RTS_STEP(send_from_main_thread) {
    if (self()->count++ == 0) {
        rts_pin(0);
        return rts_continue(closure, NULL);
    }
    rts_send(new_probe(), CALL(expect_shared_worker));
    return rts_done(NULL);
}

TEST(the_main_thread_runs_only_actors_pinned_to_it) {
    NEEDS_THREADS();
    start(1);
    rts_send(new_probe(), CALL(send_from_main_thread));
    run();
}

// One end of a socket pair, which answers each byte with the next number.
struct end {
    struct rts_actor header;
    uv_pipe_t pipe;
    int worker;
};

RTS_STEP(answer) {
    struct end *end = rts_self();
    CHECK_EQ(rts_worker_id(), end->worker);
    if (ARGUMENTS->number == 100)
        return finish();
    char byte = (char)(ARGUMENTS->number + 1);
    CHECK_EQ(uv_try_write((uv_stream_t *)&end->pipe, &(uv_buf_t){.base = &byte, .len = 1}, 1), 1);
    return rts_done(NULL);
}

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer) {
    CHECK(rts_self() == NULL);
    CHECK_EQ(length, 1);
    gc_collect(); // Only the loop refers to the other end.
    rts_send(stream->data, CALL(answer, .number = buffer->base[0]));
}

RTS_STEP(open_end) {
    struct end *end = rts_self();
    if (rts_worker_id() != end->worker || end->header.affinity != end->worker) {
        rts_pin(end->worker);
        return rts_continue(closure, NULL);
    }
    uv_pipe_init(rts_loop(), &end->pipe, 0);
    end->pipe.data = end;
    CHECK_EQ(uv_pipe_open(&end->pipe, (int)ARGUMENTS->number), 0);
    CHECK_EQ(uv_read_start((uv_stream_t *)&end->pipe, rts_lend_read_buffer, on_read), 0);
    return rts_done(NULL);
}

static void start_conversation(void) {
    static const struct rts_class end_class = {.name = "End"};
    int sockets[2];
    CHECK_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    CHECK_EQ(write(sockets[0], "", 1), 1);
    for (int i = 0; i < 2; i++) {
        struct end *end = rts_actor_new(&end_class, sizeof *end);
        end->worker = i ? rts_worker_count() : rts_choose_io_worker();
        rts_send(end, CALL(open_end, .number = sockets[i]));
    }
}

TEST(pinned_actors_do_io_on_their_workers_loops) {
    start(4);
    start_conversation();
    run();
}

TEST(io_goes_on_while_every_worker_is_saturated) {
    start(2);
    for (int i = 0; i < 16; i++)
        rts_send(new_probe(), CALL(spin_for_ever));
    start_conversation();
    run();
}

TEST(connections_are_spread_over_one_worker_for_each_cpu) {
    NEEDS_THREADS();
    start(2);
    int chosen[3] = {0};
    for (int i = 0; i < 10; i++)
        chosen[rts_choose_io_worker()]++;
    CHECK_EQ(chosen[0], 0);
    CHECK_EQ(chosen[1], gc_machine_cpus("") > 1 ? 5 : 10);
}

static atomic_long progress;

RTS_STEP(make_progress) {
    progress++;
    return rts_continue(closure, NULL);
}

RTS_STEP(pause_others) {
    if (!rts_pause_begin()) // The other pauser has it.
        return rts_continue(closure, NULL);
    CHECK(!rts_pause_begin());
    long before = progress;
    sleep_ms(2);
    CHECK_EQ(progress, before);
    rts_pause_end();
    static atomic_int pauses;
    if (++pauses >= 40 && before > 0)
        return finish();
    rts_after(0.003, closure);
    return rts_done(NULL);
}

TEST(a_pause_holds_all_other_workers) {
    NEEDS_THREADS();
    start(4);
    CHECK(!rts_pause_begin());
    for (int i = 0; i < 4; i++)
        rts_send(new_probe(), CALL(make_progress));
    rts_send(new_probe(), CALL(pause_others));
    rts_send(new_probe(), CALL(pause_others));
    run();
    CHECK(!rts_pause_begin());
}

#define DROPPED 10000

// A stale word on a stack may keep a few.
#define ENOUGH_CLEANED (DROPPED - 10)

RTS_STEP(clean_up) {
    static atomic_int cleaned;
    CHECK_EQ(self()->count++, 0);
    if (self()->last)
        CHECK_EQ(rts_worker_id(), self()->last);
    return ++cleaned == ENOUGH_CLEANED ? finish() : rts_done(NULL);
}

static void on_unreachable(void *actor, void *unused) {
    (void)unused;
    CHECK(rts_self() == NULL);
    rts_send(actor, CALL(clean_up));
}

RTS_STEP(settle) {
    self()->peer = ARGUMENTS->number % 2 ? self() : NULL;
    self()->last = ARGUMENTS->number % (rts_worker_count() + 1);
    if (self()->last)
        rts_pin((int)self()->last);
    return rts_done(NULL);
}

RTS_STEP(collect_for_ever) {
    gc_collect();
    rts_after(0.02, closure);
    return rts_done(NULL);
}

RTS_STEP(drop_actors) {
    for (int i = 0; i < DROPPED; i++) {
        struct probe *actor = new_probe();
        gc_cleanup_register(actor, on_unreachable);
        // A future that is kept holds its own receiver, and none of the later ones.
        struct rts_message *future = rts_send(actor, CALL(settle, .number = i));
        if (i == 0)
            rts_send(self(), CALL(collect_for_ever, .future = future));
    }
    return rts_done(NULL);
}

TEST(the_scheduler_keeps_no_dropped_actor_alive) {
    if (getenv("GC_DONT_GC"))
        SKIP("collection is off, as ThreadSanitizer needs it to be");
    start(4);
    rts_send(new_probe(), CALL(drop_actors));
    run();
}
