/* The time reference of audio: what the clock of its recorder read at running time 0, in
 * nanoseconds from midnight. It travels in a sticky event, which decoders and encoders pass on. */
#pragma once

#include "model/timecode.h"

#include <gst/gst.h>

#define GST_PLUG_TIME_REFERENCE "plug-time-reference"

static inline GstEvent *
gst_plug_event_new_time_reference (GstClockTime time)
{
  return gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM_STICKY,
      gst_structure_new (GST_PLUG_TIME_REFERENCE, "time", G_TYPE_UINT64, time, NULL));
}

/* FALSE for any other event. */
static inline gboolean
gst_plug_event_parse_time_reference (GstEvent *event, GstClockTime *time)
{
  if (!gst_event_has_name (event, GST_PLUG_TIME_REFERENCE) ||
      !gst_structure_get_uint64 (gst_event_get_structure (event), "time", time))
    return FALSE;

  /* The offsets of pads on the way have moved running time 0. */
  gint64 moved = (gint64) *time - gst_event_get_running_time_offset (event);

  *time = moved >= 0 ? moved : moved % PLUG_DAY + PLUG_DAY;
  return TRUE;
}
