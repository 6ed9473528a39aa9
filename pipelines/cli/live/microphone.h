/* The source of a recording's audio. */
#pragma once

#include <gst/gst.h>

/* A floating bin that gives PCM in real time, stamped by the pipeline's clock. @description is in
 * the syntax of gst-launch-1.0, or NULL for the default microphone. */
GstElement *cli_microphone_new (const char *description, GError **error);

/* The loudest sample since the last call, in dB below full scale; -INFINITY for silence or none. */
double cli_microphone_take_peak (GstElement *microphone);
