/* Reading one audio track of a sound or video file. */
#pragma once

#include "common/pipeline.h"
#include "input/source.h"

/* Returns the element that gives @stream: as Opus if it is that, and otherwise as PCM. */
GstElement *cli_add_audio_input (CliPipeline *pipeline, const CliStream *stream);

/* Warns of what the file of @stream holds that is not read, such as video. The warning comes from
 * the element @head, and once for each file. */
void cli_audio_warn_of_left_out (CliPipeline *pipeline, GstElement *head, const CliStream *stream);
