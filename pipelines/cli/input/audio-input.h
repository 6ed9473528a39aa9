/* Reading one audio track of a sound or video file. */
#pragma once

#include "common/pipeline.h"
#include "input/source.h"

/* Returns the element that gives @stream: as Opus if it is that, and otherwise as PCM. It warns of
 * whatever else the file holds. */
GstElement *cli_add_audio_input (CliPipeline *pipeline, const CliStream *stream);

/* Has @head, which gives @stream, name what its file holds besides, unless that has been done. */
void cli_audio_warn_of_left_out (CliPipeline *pipeline, GstElement *head, const CliStream *stream);
