/* Accounts for all the time of one outgoing stream: where items leave a hole, or none come, it adds
 * gaps. Times are nanoseconds. */
#pragma once

#include "net/item.h"

/* Start from zeros, but for the first two fields. */
typedef struct {
  GQueue *out; /* of PlugNetItem */
  /* How long a silence gets only fillers and no gap, in case its packets are merely delayed. */
  guint64 gap_delay;

  /* Private. */
  PlugNetItem last; /* without its data; its setup is NULL at first */
  guint64 interval; /* the usual time between items, or 0 */
  gboolean in_gap;
  guint64 position; /* the end of the last data or gap */
  guint64 filled;
} PlugTimeline;

void plug_timeline_clear (PlugTimeline *timeline);

/* Takes data, or the start of a gap that lasts until the next data. Even a short hole is a gap if
 * the packet after it follows a loss. */
void plug_timeline_add (PlugTimeline *timeline, PlugNetItem *item);

/* Says that no item came before @horizon. It has an effect only from the deadline on. */
void plug_timeline_pass (PlugTimeline *timeline, guint64 horizon);
guint64 plug_timeline_get_deadline (const PlugTimeline *timeline);

/* Ends a gap that is open, so that the stream can end. */
void plug_timeline_finish (PlugTimeline *timeline);

/* Makes a gap of the silence that has so far had only fillers. */
void plug_timeline_confirm_silence (PlugTimeline *timeline);

/* How long the stream can go without an item and not be silent. */
guint64 plug_timeline_get_timeout (const PlugTimeline *timeline);

/* The end of the last data, if that has a length of its own, and otherwise 0. */
guint64 plug_timeline_get_busy_until (const PlugTimeline *timeline);
