/* WAV and FLAC number the speakers differently from GStreamer, and order a few differently too. */
#pragma once

#include "formats/wav/wav.h"

#include <gst/audio/audio.h>

#define GST_PLUG_N_SPEAKERS 18
#define GST_PLUG_WAV_CAPS \
  "audio/x-raw, format = { U8, S16LE, S24LE, S32LE, F32LE, F64LE }, layout = interleaved, " \
  "rate = [ 1, max ], channels = [ 1, 65535 ]"

/* Channel N of the output is channel from[N] of the input. Later channels stay where they are. */
typedef struct {
  guint8 from[GST_PLUG_N_SPEAKERS];
} GstPlugChannelOrder;

/* GStreamer's mask for WAV's @speakers. It is 0 unless they name one speaker for each channel. */
guint64 gst_plug_speakers_to_mask (guint32 speakers, guint channels);

/* 0 for mono, for separate tracks, and for a layout with a speaker that WAV lacks. */
guint32 gst_plug_speakers_from_info (const GstAudioInfo *info);

GstPlugChannelOrder gst_plug_order_from_wav (guint32 speakers);
GstPlugChannelOrder gst_plug_order_to_wav (guint32 speakers);

/* In place, for interleaved samples of @width bytes each. */
void gst_plug_reorder_samples (
    guint8 *data, gsize size, guint channels, gsize width, const GstPlugChannelOrder *order);

/* Takes @buffer, which is interleaved. */
GstBuffer *gst_plug_reorder_channels (
    GstBuffer *buffer, const GstAudioInfo *info, const GstPlugChannelOrder *order);

/* The format of a WAV file that holds @format with no loss. */
GstAudioFormat gst_plug_wav_format_for (const GstAudioFormatInfo *format);
