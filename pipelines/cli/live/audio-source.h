/* Builds the pipeline that `plug record --audio` describes. */
#pragma once

#include <gst/gst.h>

/* The name of the best source that finds a device. This can block. */
char *cli_audio_source_find_default (GError **error);

/* A pipeline that gives PCM in real time to its appsink CLI_AUDIO_SOURCE_SINK, stamped by the
 * system clock, and posts the messages of `level`. @description is in the syntax of gst-launch-1.0.
 */
GstElement *cli_audio_source_new (const char *description, GError **error);

#define CLI_AUDIO_SOURCE_SINK "plug-audio-sink"
