/* Small helpers for building headers and reading frames. */
#pragma once

#include "../suite.h"

/* Adds a node whose rest pose is @height up from its parent. @moves has a letter for each property:
 * t, r and s for motion, a for `active` and p for `parent`. */
int add_joint (PlugHeader *header, const char *name, int parent, float height, const char *moves);

/* The values of the property that users call @name, which must exist. */
float *values_of (const PlugHeader *header, float *frame, const char *name);

/* Checks the names of all the properties, in order and separated by spaces. */
void assert_properties (const PlugHeader *header, const char *expected);

/* A copy of the frame in which nothing has moved. */
float *new_frame (const PlugHeader *header);
