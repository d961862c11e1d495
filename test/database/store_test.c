// The store, its image and its journal, against fake servers. Each run of a program is a process.
#include <stdio.h>

// Only a build inside Acton has these, but they need nothing of it.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "base/rts/database/bytes.c"
#include "base/rts/database/image.c"
#include "base/rts/database/journal.c"
#include "base/rts/database/label.c"
#include "base/rts/database/store.c"
// NOLINTEND(bugprone-suspicious-include)

#include "test/check.h"
#include "test/database/fake_cells.h"

static struct rts_actor *counter;
static struct db_program program = {"main", "0.29.1"};

static struct db_view text(const char *string) {
    return (struct db_view){(const uint8_t *)string, strlen(string)};
}

static void open_store(void) {
    gc_init();
    counter = gc_alloc(sizeof *counter);
    counter->id = -12;
    CHECK(db_store_open(program));
    db_image_hold(counter->id, counter);
}

static void start_store(void) {
    store.upkeep_is_due = true;
    pthread_mutex_lock(&store.lock);
    write_waiting(); // As db_store_start(), without the thread whose requests would come any time.
    store.started = true;
    pthread_mutex_unlock(&store.lock);
}

// Two records that both hold the count, with `filling` bytes between them.
static bool commit_count(int64_t count, size_t filling) {
    static const uint8_t zeros[3 * DB_CELL_BYTES];
    struct db_buffer records = {0};
    db_put_record(&records, (struct db_record){-12, DB_ACTOR, count, {0}, {zeros, filling}});
    db_put_record(&records, (struct db_record){.id = -13, .kind = DB_TIMER, .number = count});
    bool durable = db_store_commit(db_view_of(&records), &counter, 1);
    free(records.data);
    return durable;
}

static int64_t stored_count(void) {
    if (!find(-12) && !find(-13))
        return 0;
    CHECK(find(-12) && find(-13));
    CHECK_EQ(record_of(find(-12)).number, record_of(find(-13)).number);
    return record_of(find(-12)).number;
}

static void succeed(void (*body)(void)) {
    struct check_outcome outcome = check_in_child(body);
    if (outcome.status != 0)
        FAIL("status %d: %s", outcome.status, outcome.output);
}

static void count_on(void) {
    open_store();
    int64_t count = stored_count();
    CHECK(count == fake->acknowledged || count == fake->acknowledged + 1);
    start_store();
    fake->acknowledged = count; // Whatever a run has started from is final.
    for (int i = 0; i < 3; i++) {
        fake->wants_repair = store.upkeep_is_due = i == 1; // For a checkpoint.
        CHECK(commit_count(++count, 3 * DB_CELL_BYTES / 2));
        fake->acknowledged = count;
    }
}

static bool is_killed_after(int writes, unsigned down) {
    fake->writes_left = writes;
    fake->down = down;
    struct check_outcome outcome = check_in_child(count_on);
    if (outcome.status != 0 && outcome.status != KILLED)
        FAIL("after %d writes: %s", writes, outcome.output);
    return outcome.status == KILLED;
}

TEST(a_kill_at_any_write_loses_no_commit_and_tears_none) {
    for (unsigned down = 1; down < 1 << FAKE_SERVERS; down <<= 1) {
        int writes = 0;
        for (bool killed = true; killed; writes++) {
            fake_cells_reset();
            killed = is_killed_after(writes, 0);
            // The next runs die too, mostly while they recover, and miss one server after another.
            is_killed_after(writes * 7 % 23, down);
            is_killed_after(writes, down == 4 ? 1 : down << 1);
            CHECK(!is_killed_after(-1, down));
        }
        CHECK_GT(writes, 30);
    }
}

TEST(a_commit_is_written_and_then_confirmed) {
    fake_cells_reset();
    open_store();
    start_store();
    fake->requests[0] = '\0';
    CHECK(commit_count(1, 0));
    CHECK(commit_count(2, 2 * DB_CELL_BYTES));
    CHECK_STR_EQ(fake->requests, "wr"
                                 "wwwr");
}

static void fail_to_commit(void) {
    count_on();
    fake->has_no_quorum = true;
    CHECK(!commit_count(100, 0));
    fake->has_no_quorum = false;
    CHECK(!commit_count(101, 0));
}

TEST(a_failed_commit_is_not_acknowledged_nor_is_any_after_it) {
    fake_cells_reset();
    succeed(fail_to_commit);
    succeed(count_on);
    CHECK_EQ(fake->acknowledged, 6);
}

static int successor_may_start[2], successor_has_run[2];

static void go_on_as_if_alone(void) {
    CHECK(!pipe(successor_may_start) && !pipe(successor_has_run));
    char byte;
    if (!fork()) {
        CHECK_EQ(read(successor_may_start[0], &byte, 1), 1);
        count_on();
        _exit(write(successor_has_run[1], "", 1) != 1);
    }
    close(successor_has_run[1]);
    count_on();
    CHECK_EQ(write(successor_may_start[1], "", 1), 1);
    CHECK_EQ(read(successor_has_run[0], &byte, 1), 1);
    commit_count(100, 0);
}

TEST(a_node_that_was_taken_over_commits_nothing_more) {
    fake_cells_reset();
    struct check_outcome outcome = check_in_child(go_on_as_if_alone);
    CHECK_EQ(outcome.status, 1);
    CHECK_CONTAINS(outcome.output, "Another node has taken over");
    succeed(count_on);
    CHECK_EQ(fake->acknowledged, 9);
}

TEST(checkpoints_keep_the_journal_short) {
    fake_cells_reset();
    open_store();
    start_store();
    for (int count = 1; count < 3 * FAKE_CELLS; count++)
        CHECK(commit_count(count, 0));
    CHECK_EQ(fake_rows(DB_MESSAGES_TABLE), 1);
}

static void put_referring(struct db_buffer *records, int64_t id, enum db_kind kind, int64_t to) {
    struct db_buffer references = {0};
    db_put_number(&references, to);
    db_put_record(records, (struct db_record){id, kind, 0, db_view_of(&references), text("v")});
    free(references.data);
}

static void commit_a_graph(void) {
    open_store();
    start_store();
    struct db_buffer records = {0};
    put_referring(&records, -12, DB_ACTOR, -20);  // Held.
    put_referring(&records, -20, DB_RESULT, -12); // A future that it keeps.
    put_referring(&records, -32, DB_QUEUED, -30);
    put_referring(&records, -31, DB_QUEUED, -30);
    put_referring(&records, -30, DB_ACTOR, -30);
    put_referring(&records, -90, DB_ACTOR, -91); // These two are garbage.
    put_referring(&records, -91, DB_EXCEPTION, -90);
    fake->wants_repair = store.upkeep_is_due = true;
    CHECK(db_store_commit(db_view_of(&records), &counter, 1));
    free(records.data);
}

static void print_id(struct db_record record, void *unused) {
    (void)unused;
    fprintf(stderr, "%d ", (int)record.id);
}

static void print_ids(void) {
    open_store();
    db_image_visit(print_id, NULL);
    fprintf(stderr, "lowest %d", (int)db_image_lowest_id());
}

TEST(a_checkpoint_drops_garbage_and_keeps_the_order_and_the_lowest_id) {
    fake_cells_reset();
    succeed(commit_a_graph);
    CHECK_STR_EQ(check_in_child(print_ids).output, "-12 -20 -32 -31 -30 lowest -91");
}

static void count_record(struct db_record record, void *count) {
    (void)record;
    ++*(int *)count;
}

TEST(actors_that_leave_the_heap_leave_the_database) {
    fake_cells_reset();
    open_store();
    start_store();
    for (int i = 0; i < 200; i++) {
        struct rts_actor *actor = gc_alloc(sizeof *actor);
        struct db_buffer records = {0};
        db_put_record(&records, (struct db_record){.id = actor->id = -100 - i, .kind = DB_ACTOR});
        CHECK(db_store_commit(db_view_of(&records), &actor, 1));
        free(records.data);
    }
    gc_collect();
    fake->wants_repair = store.upkeep_is_due = true;
    CHECK(commit_count(1, 0));
    int records = 0;
    db_store_visit(count_record, &records);
    CHECK(records >= 2 && records < 50); // The collector is conservative.
}

static void check_refused(const char *why) {
    fake->requests[0] = '\0';
    struct check_outcome outcome = check_in_child(open_store);
    CHECK_EQ(outcome.status, 1);
    CHECK_CONTAINS(outcome.output, why);
    CHECK_EQ(strspn(fake->requests, "r"), strlen(fake->requests));
}

TEST(the_state_of_stock_acton_is_refused_and_only_read) {
    fake_cells_reset();
    db_cells_put((struct db_address){DB_ACTORS_TABLE, -11, 0}, text("Env"));
    check_refused("written by stock Acton");
}

TEST(the_state_of_another_program_is_refused_and_only_read) {
    fake_cells_reset();
    db_label_write((struct db_program){"other", program.acton_version}, 0);
    check_refused("whose root actor is other");
}

#define BYTES(literal) ((struct db_view){(const uint8_t *)(literal), sizeof(literal) - 1})

TEST(a_later_format_is_refused_and_only_read) {
    fake_cells_reset();
    db_cells_put(label_address, BYTES("\x06whatever follows"));
    check_refused("has format 3");
}

TEST(the_state_of_another_acton_version_is_rejected_and_only_read) {
    fake_cells_reset();
    db_label_write((struct db_program){"main", "0.33.0"}, 0);
    check_refused("written under Acton 0.33.0, and this program was built with Acton 0.29.1");
    fake_cells_reset();
    db_label_write(program, 0);
    program.acton_version = "0.33.0";
    check_refused("written under Acton 0.29.1, and this program was built with Acton 0.33.0");
}

static void copy_label(int32_t cell, struct db_view contents, void *context) {
    (void)cell;
    struct db_buffer *copy = context;
    copy->size = 0; // Each server replies.
    db_put_raw(copy, contents);
}

static void check_label_bytes(const char *acton_version, struct db_view expected) {
    fake_cells_reset();
    db_label_write((struct db_program){"main", acton_version}, 5);
    struct db_buffer actual = {0};
    db_cells_get(label_address, copy_label, &actual);
    CHECK_EQ(actual.size, expected.size);
    CHECK(actual.data && memcmp(actual.data, expected.data, expected.size) == 0);
    free(actual.data);
}

// A release that reads only format 1 must resume the first and reject the second.
TEST(only_acton_0_29_1_writes_format_1) {
    check_label_bytes("0.29.1", BYTES("\002\010main\012"));
    check_label_bytes("0.33.0", BYTES("\004\0140.33.0\010main\012"));
}

// These bytes stand for what users have stored: they must not change.
TEST(format_1_opens) {
    fake_cells_reset();
    db_cells_put((struct db_address){DB_ACTORS_TABLE, 0, 0}, BYTES("\x02\x08main\x0a"));
    db_cells_put((struct db_address){DB_ACTORS_TABLE, 5, 77}, BYTES("\0"));
    db_cells_put((struct db_address){DB_MESSAGES_TABLE, 5, 0}, BYTES("\0\xc7\x01\x0c\0\0\0\x17\0"));
    db_cells_put((struct db_address){DB_MESSAGES_TABLE, 5, 1}, BYTES("\x01\x01\x02\x19\x02v"));
    db_cells_put((struct db_address){DB_MESSAGES_TABLE, 5, 2}, BYTES("\x01\x19\x04\x54\0\0"));
    open_store();
    struct db_record actor = record_of(find(-12)), timer = record_of(find(-13));
    CHECK(actor.kind == DB_ACTOR && actor.number == -1 && actor.values.size == 1);
    CHECK_EQ(db_take_number(&actor.references), -13);
    CHECK(timer.kind == DB_TIMER && timer.number == 42);
    CHECK_EQ(db_image_lowest_id(), -100);
}

TEST(state_that_the_servers_have_lost_is_not_started_afresh) {
    fake_cells_reset();
    succeed(count_on);
    for (int row = 1; row < 5; row++)
        db_cells_drop_row(DB_MESSAGES_TABLE, row);
    CHECK_CONTAINS(check_in_child(open_store).output, "have lost part of this program's state");
}
