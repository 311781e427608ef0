/* The least that a reader must do to say where the time went: charge each stretch to the innermost function. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define FUNCTIONS 4096
#define LEVELS 4096

struct flat {
    uint64_t calls[FUNCTIONS], ticks[FUNCTIONS], since;
    /* Level 0 stands for being in no call. */
    uint32_t open[LEVELS], level;
};

static void give_up(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    exit(EXIT_FAILURE);
}

static inline void pass_time(struct flat *flat, uint64_t now) {
    if (flat->level > 0) flat->ticks[flat->open[flat->level]] += now - flat->since;
    flat->since = now;
}

static inline void begin_call(struct flat *flat, uint64_t now, uint32_t function) {
    pass_time(flat, now);
    if (function >= FUNCTIONS || ++flat->level == LEVELS) give_up("the trace has too many functions or levels");
    flat->open[flat->level] = function;
    flat->calls[function]++;
}

static inline void end_call(struct flat *flat, uint64_t now) {
    pass_time(flat, now);
    if (flat->level-- == 0) give_up("a call ends that never began");
}

static void print_sums(const struct flat *flat) {
    uint64_t calls = 0, ticks = 0;
    for (int function = 0; function < FUNCTIONS; function++) {
        calls += flat->calls[function];
        ticks += flat->ticks[function];
    }
    printf("%" PRIu64 " %" PRIu64 "\n", calls, ticks);
}
