/* A model of rts/parking.c, with the parts of worker.c, stealing.c and queues.c that take part.
 * Each statement outside an `atomic` is one sequentially consistent access in the C code.
 *
 * Two producers each leave an actor, in the shared inbox or in a pinned one. The property: when
 * nothing can move any more, every inbox is empty and the counts are zero. The watch is left out,
 * so nothing makes up for a lost wake-up.
 *
 * -DLIMIT=n sets how many workers to keep awake. Each -DBUG_* breaks the protocol in one way, to
 * show that the model would notice. */

#define WORKERS 2

mtype = { AWAKE, ASLEEP, WOKEN_TO_SEARCH };

mtype sleep_state[WORKERS] = AWAKE;
bool wakeup[WORKERS]; /* The uv_async_t is pending. */
bool pinned_inbox[WORKERS];
bool shared_inbox;
short awake = WORKERS;
short searching;

inline claim(id, state, won) {
    atomic {
        won = sleep_state[id] == ASLEEP;
        sleep_state[id] = (won -> state : sleep_state[id])
    }
    if
    :: won ->
        if
        :: state == WOKEN_TO_SEARCH -> searching++
        :: else
        fi;
        awake++
    :: else
    fi
}

inline wake_searcher() {
    if
    :: searching <= 0 ->
        if
        :: awake < LIMIT ->
            do
            :: other < WORKERS ->
                claim(other, WOKEN_TO_SEARCH, claimed);
                if
                :: atomic { claimed -> wakeup[other] = true; claimed = false; break }
                :: atomic { else -> other++ }
                fi
            :: else -> break
            od;
            other = 0
        :: else
        fi
    :: else
    fi
}

inline set_searching(value) {
    atomic {
        searching = searching + value - is_searching;
        is_searching = value
    }
}

inline look_again() {
#ifndef BUG_NO_LAST_LOOK
    if
    :: shared_inbox -> wake_searcher()
    :: else
    fi
#else
    skip
#endif
}

active [WORKERS] proctype worker() {
    bool is_searching, claimed, found;
    byte other;
    bool may_retire = _pid >= LIMIT;
    bool may_have_io = _pid == 0;

gather:
    wakeup[_pid] = false;
    atomic { found = shared_inbox; shared_inbox = false }
    if
    :: found || pinned_inbox[_pid] ->
        found = false;
        set_searching(false);
        pinned_inbox[_pid] = false;
        if
        :: goto gather
        /* A surplus worker hands its queue off, and parks whatever is in the inboxes. */
        :: atomic { may_retire -> may_retire = false; shared_inbox = true }
        fi
    :: else ->
        if
        :: skip
        :: set_searching(true);
           if
           :: shared_inbox || pinned_inbox[_pid] -> goto gather
           :: skip
           fi
        fi
    fi;

#ifdef BUG_LOOK_FIRST
    look_again();
#endif
    sleep_state[_pid] = ASLEEP;
    set_searching(false);
    awake--;
#ifndef BUG_LOOK_FIRST
    look_again();
#endif
    if
#ifdef BUG_NO_PINNED_LOOK
    :: false
#else
    :: pinned_inbox[_pid]
#endif
    :: else ->
end_asleep:
        if
        :: wakeup[_pid]
        :: atomic { may_have_io -> may_have_io = false }
        fi
    fi;
    claim(_pid, AWAKE, claimed);
    atomic { claimed = false; is_searching = sleep_state[_pid] == WOKEN_TO_SEARCH }
    goto gather
}

active [2] proctype producer() {
    bool claimed;
    byte other;
    if
    :: shared_inbox = true; wake_searcher()
    :: _pid == WORKERS ->
        pinned_inbox[1] = true;
        claim(1, AWAKE, claimed);
        if
        :: claimed -> wakeup[1] = true
        :: else
        fi
    fi
}

active proctype observer() {
    timeout -> assert(!shared_inbox && !pinned_inbox[1] && awake == 0 && searching == 0)
}
