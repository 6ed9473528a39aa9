#include "codec/curves/traces.h"

#include "base/cpu.h"

#include <string.h>

/* The ring is a little longer than references reach, so that the channels of one property can be
 * rewound and written again. */
#define N_SLOTS (PLUG_MAX_REFERENCE_DISTANCE + 8)

/* Zeros around each series, for references to nearby frames and for the last block of a joint. */
#define MARGIN 24

static gsize
series_length (const PlugTraces *traces)
{
  return plug_pad_to_lanes (traces->n_frames) + 2 * MARGIN;
}

static PlugTrace
get_slot (const PlugTraces *traces, guint channel)
{
  gsize length = series_length (traces);
  gint16 *slot = traces->memory + channel % N_SLOTS * 3 * length + MARGIN;

  return (PlugTrace){ slot, slot + length, slot + 2 * length };
}

PlugTrace
plug_traces_get (const PlugTraces *traces, guint distance)
{
  return get_slot (traces, traces->n_channels - distance);
}

static void
clear_ends (gint16 *series, const PlugTraces *traces)
{
  memset (series - MARGIN, 0, (MARGIN + 1) * sizeof *series);
  memset (series + traces->n_frames, 0,
      (series_length (traces) - MARGIN - traces->n_frames) * sizeof *series);
}

PlugTrace
plug_traces_add (PlugTraces *traces, const gint16 **activity)
{
  if (traces->memory == NULL) {
    traces->memory = g_new (gint16, N_SLOTS * 3 * series_length (traces));
    traces->capacity = traces->n_frames;
  }

  gint16 *before = plug_traces_get (traces, 1).activity;
  PlugTrace trace = get_slot (traces, traces->n_channels);

  if (traces->n_channels++ == 0)
    memset (before - MARGIN, 0, series_length (traces) * sizeof *before);
  if (activity != NULL)
    *activity = before;
  clear_ends (trace.residuals, traces);
  clear_ends (trace.changes, traces);
  clear_ends (trace.activity, traces);
  return trace;
}

void
plug_traces_reset (PlugTraces *traces, guint n_frames)
{
  if (n_frames > traces->capacity)
    plug_traces_clear (traces);
  traces->n_frames = n_frames;
  traces->n_channels = 0;
}

void
plug_traces_clear (PlugTraces *traces)
{
  g_free (traces->memory);
  *traces = (PlugTraces){ 0 };
}
