/* Telling opusenc of speakers, without having it mix or misplace channels.
 *
 * Left to itself, opusenc 1.22 writes a wrong map for 5, 7 and 8 channels. So beyond stereo it is
 * given separate tracks, and their speakers are written into its header afterwards. */
#pragma once

#include <gst/audio/audio.h>

#define GST_PLUG_OPUS_UNPOSITIONED_FAMILY 255

/* Whether Opus has a layout for the speakers of @info, which has up to 8 channels. */
gboolean gst_plug_opus_has_layout (const GstAudioInfo *info);

/* A probe for the events on opusenc's source pad. */
GstPadProbeReturn gst_plug_opus_name_speakers (GstPad *pad, GstPadProbeInfo *info, gpointer unused);
