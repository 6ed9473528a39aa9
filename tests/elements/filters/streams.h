/* Feeding small raw streams to a harness, and reading what comes out. Times are milliseconds. */
#pragma once

#include "../suite.h"

/* A sealed header with a scalar for each of @names, which are separated by spaces. */
PlugHeader *new_scalar_header (const char *names);

void set_header (GstHarness *harness, const PlugHeader *header);
void set_scalars (GstHarness *harness, const char *names);

GstFlowReturn push_frame (GstHarness *harness, guint time, const float *values, guint n_values);

/* Pushes a frame of 100 ms, with the values that follow. */
#define PUSH(harness, time, ...) \
  push_frame (harness, time, (float[]){ __VA_ARGS__ }, G_N_ELEMENTS (((float[]){ __VA_ARGS__ })))

void push_gap (GstHarness *harness, guint time, guint duration);
void push_filler (GstHarness *harness, guint time, guint duration);

/* Flushes, and starts a segment at @start. */
void seek_to (GstHarness *harness, guint start);

/* Makes the harness answer the union query with @header, which must outlive it. */
void offer_union (GstHarness *harness, PlugHeader *header);

/* Notes all raw output from now on: "[NAMES]" for caps, "TIME=VALUES" for a frame, "TIME~DURATION"
 * for a gap and "TIME..." for a filler. The harness owns the text. */
GString *log_output (GstHarness *harness);
