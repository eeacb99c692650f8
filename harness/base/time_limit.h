/* A limit on waiting for another process. Time for which the run is suspended, by Ctrl-Z or a
 * scheduler, does not count, so that it is never taken for a hang. */
#ifndef HARNESS_BASE_TIME_LIMIT_H
#define HARNESS_BASE_TIME_LIMIT_H

#include <stdbool.h>

typedef struct time_limit {
    double seconds_left;
    double last_look;
} time_limit;

time_limit time_limit_begin(double seconds);

/* Ask several times a second: a longer gap is taken for a suspension. */
bool time_limit_passed(time_limit *limit);

#endif
