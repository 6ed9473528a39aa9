/* Orders the frames of a sender that stamps them but does not number them, and decides how far its
 * stamps can be trusted. Times are nanoseconds.
 *
 * Good stamps are used to reorder frames and to detect duplicates and losses. A stamp that no delay
 * on the network explains is a jump of the clock: the frame is placed by its arrival, and later
 * stamps count from there. A clock that keeps jumping, or that runs at the wrong pace, gives way to
 * arrival times until it has behaved for some seconds.
 */
#pragma once

#include "sync/sender-clock.h"

#define PLUG_STAMP_HISTORY 128

typedef struct {
  gint64 sent; /* as the sender gave it */
  guint64 arrival;
  guint32 fingerprint; /* a digest of the frame's values */
} PlugStampedFrame;

/* Private. */
typedef struct {
  PlugStampedFrame frame;
  gint64 time; /* with the clock's jumps taken out */
  gint64 sort_key;
  guint n_missing; /* frames counted as lost just before it */
} PlugStampRecord;

/* Start from zeros. */
typedef struct {
  guint64 n_lost;  /* falls again when a missing frame turns up */
  gint64 interval; /* the usual time between frames, or 0 while the stamps do not show it */
  gboolean is_distrusted;
  gboolean was_ever_proven; /* the clock has run well for some seconds, as random stamps never do */

  /* Private. */
  PlugStampRecord history[PLUG_STAMP_HISTORY]; /* by time */
  guint n_records;
  gint64 newest_sort_key;
  guint64 offset;        /* from a stamp to its time; it may wrap */
  guint64 former_offset; /* differs only just after a jump */
  guint n_consistent;    /* consistent steps since the last jump */
  guint suspicion;       /* rises with each jump, and falls with each step that is consistent */
  gboolean was_ever_established;
  gboolean has_restarted;
  gint64 backlog; /* how far the newest frame is behind, after a sudden delay */
  gint64 jitter;

  /* The test of the clock's pace. */
  gboolean keeps_pace;
  guint64 trial_start;
  guint n_tried;
  gint64 drift, wander; /* the sums of the changes in delay, with and without their signs */
} PlugStampFilter;

/* FALSE if @frame is a copy of an earlier one. Otherwise @sort_key gets its place in the order of
 * sending, and @time its time on a clock that does not jump, or PLUG_UNSTAMPED. The sort keys of
 * frames with good stamps are as far apart as their times. */
gboolean plug_stamp_filter_add (
    PlugStampFilter *filter, PlugStampedFrame frame, gint64 *sort_key, gint64 *time);

/* Whether frames have been counted as lost just before the recent one that has @sort_key. */
gboolean plug_stamp_filter_follows_loss (const PlugStampFilter *filter, gint64 sort_key);

/* Whether there have been too few stamps to tell good ones from random ones. */
gboolean plug_stamp_filter_is_undecided (const PlugStampFilter *filter);

/* The sort key of a frame that has nothing to go by but its arrival. */
gint64 plug_stamp_filter_add_unstamped (PlugStampFilter *filter);

/* Says that the next frame may be from a new run of the sender, with a new clock. */
void plug_stamp_filter_restart (PlugStampFilter *filter);
