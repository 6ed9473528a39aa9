/* What goes around flacenc and flacdec, so that channels keep their order and samples their times.
 */
#pragma once

#include "formats/audio/flac-layout.h"

#include <gst/gst.h>

/* With more channels than this, flacdec's order depends on its version. */
#define GST_PLUG_FLAC_MAX_PORTABLE_CHANNELS 6

/* A channel map to follow flacdec, whose input has @caps; or NULL if none is needed. */
GstElement *gst_plug_flac_map_from_decoder (GstCaps *caps);
GstElement *gst_plug_flac_map_for_encoder (int channels, guint32 speakers);

/* A probe for the buffers on flacdec's sink pad. @data is a GstClockTime, which starts at 0. */
GstPadProbeReturn gst_plug_flac_mark_breaks (GstPad *pad, GstPadProbeInfo *info, gpointer data);

/* A probe for the events on flacenc's source pad. */
GstPadProbeReturn gst_plug_flac_wait_for_headers (
    GstPad *pad, GstPadProbeInfo *info, gpointer unused);
