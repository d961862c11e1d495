// Stands in for the few of Acton's builtins that rts.ext.c calls, and for the header that the
// compiler generates from rts.act. Values start with their class, so that tests can check types.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "acton_rts.h"

typedef void *$WORD;
typedef void *B_NoneType;
typedef void *B_SysCap;
typedef void *B_Hashable;
typedef void *$Cont;
#define B_None NULL
#define B_HashableD_strG_witness NULL
#define B_HashableD_u64G_witness NULL

struct $SuperG_class {
    char *$GCINFO;
};
extern struct $SuperG_class B_tupleG_methods;

// A str, bytes, bool, int, u64 or float.
typedef struct scalar {
    struct $SuperG_class *$class;
    uint64_t whole; // For bytes, their length.
    double real;
    char *text;
} *B_str, *B_bytes;

typedef struct B_tuple {
    struct $SuperG_class *$class;
    int size;
    $WORD *components;
} *B_tuple;

typedef struct B_list {
    struct $SuperG_class *$class;
    $WORD *data;
    int length;
} *B_list;

// A list of (key, value) tuples, in the order of their setting.
typedef B_list B_dict;
#define DICT_ROOM 64

B_str to$str(char *text);
B_bytes to$bytesD_len(char *data, int length);
struct scalar *toB_bool(bool value);
struct scalar *toB_int(int64_t value);
struct scalar *toB_u64(uint64_t value);
struct scalar *toB_float(double value);
B_list B_listD_new(int capacity);
void B_dictD_setitem(B_dict dict, B_Hashable witness, $WORD key, $WORD value);
B_tuple double_tuple(int size, const $WORD *components);

#define acton_malloc gc_alloc
#define unmangle_name(name) (name)
#define $NEW(dict_type, ...) B_listD_new(DICT_ROOM)
#define $NEWTUPLE(size, ...) double_tuple(size, ($WORD[]){__VA_ARGS__})

// The class tables, by class id.
extern B_list G_methods;

typedef struct rts_result $R;
#define $R_CONT rts_continue
#define set_actor_affinity rts_pin

typedef struct {
    int64_t wthread_id;
} *actonQ_rtsQ_WThreadMonitor;
