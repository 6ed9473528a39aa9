/* What each predicted channel of a chunk leaves for later ones to be predicted from. */
#pragma once

#include <glib.h>

/* A predicted channel can refer to this many earlier channels. */
#define PLUG_MAX_REFERENCE_DISTANCE 120

/* Residuals and changes are in this many parts of a step. */
#define PLUG_TRACE_ONE 16

/* A channel's own past is this many changes, with weights in 64ths. */
#define PLUG_N_TAPS 4
#define PLUG_WEIGHT_ONE 64

/* Each is by frame, with zeros at frame 0, ahead of it and after the last. */
typedef struct {
  gint16 *residuals; /* the change that the channel's own past did not predict */
  gint16 *changes;
  /* How much larger than expected the errors of this channel and those before it were, as a
   * logarithm. When one part of a body or face moves suddenly, so do others. */
  gint16 *activity;
} PlugTrace;

typedef struct {
  guint n_frames;
  guint n_channels;
  gint16 *memory; /* a ring of traces, or NULL */
  guint capacity; /* the most frames that it has room for */
} PlugTraces;

/* Forgets every channel, and prepares for ones of @n_frames. Start from zeros. */
void plug_traces_reset (PlugTraces *traces, guint n_frames);

/* The trace of the channel @distance before the next one. It is from 1 to the number so far. */
PlugTrace plug_traces_get (const PlugTraces *traces, guint distance);

/* The next channel's trace, to be filled in from frame 1 on. @activity, unless it is NULL, gets
 * that of the channel before. */
PlugTrace plug_traces_add (PlugTraces *traces, const gint16 **activity);

void plug_traces_clear (PlugTraces *traces);

/* The activity after a channel whose error had @score. */
static inline gint16
plug_next_activity (int activity, int score)
{
  return (gint16) ((activity * 7 + score * 2 + 4) >> 3);
}
