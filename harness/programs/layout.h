/* What the emitter must agree on with the layout of a module's buffers. */
#ifndef HARNESS_PROGRAMS_LAYOUT_H
#define HARNESS_PROGRAMS_LAYOUT_H

#include "harness/programs/emit.h"

enum { LAYOUT_VALUE_BYTES = 8, VECTOR_ELEMENTS = 4, VECTOR_BYTES = 16 };

/* Thread t's element of an input or output is at offset + t * stride. */
typedef struct layout_place {
    size_t offset;
    size_t stride;
} layout_place;

/* Each input or output is an array with an element for every thread, of 8 bytes for a 64-bit type
 * and otherwise of 4. Four `vector` steps of a kernel share one array of vectors. */
layout_place layout_take(layout_cursor *cursor, const ptx_step *step);

/* Whether the step takes the next of its kernel's `values`. That of an opaque step is zero. */
bool layout_takes_value(const ptx_step *step);

#endif
