/* Sound and video files, from GStreamer's own encoders. Each returns the element that gives the
 * file's bytes. */
#pragma once

#include "convert/branch.h"

GstElement *cli_add_audio_encoder (const CliBuild *build, const CliOutput *output);

/* Draws the animation among @streams side by side, and mixes their audio. */
GstElement *cli_add_preview (const CliBuild *build, const GPtrArray *streams);
