/* Counts down by the gaps between looks at the clock. */
#include "harness/base/time_limit.h"

#include "harness/base/system.h"

time_limit time_limit_begin(double seconds) {
    return (time_limit){seconds, monotonic_seconds()};
}

bool time_limit_passed(time_limit *limit) {
    const double longest_gap = 1;
    const double counted_for_suspension = 0.1;
    const double now = monotonic_seconds();
    const double gap = now - limit->last_look;
    limit->seconds_left -= gap > longest_gap ? counted_for_suspension : gap;
    limit->last_look = now;
    return limit->seconds_left <= 0;
}
