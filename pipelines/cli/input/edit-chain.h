/* The elements that make a stream's edit. */
#pragma once

#include "input/source.h"

/* How much of the start of a recording no stream needs. */
GstClockTime cli_source_time_to_skip (const CliSource *source);

/* Both return the last element. The second turns what the first gives into raw frames or PCM. */
GstElement *cli_append_edit (CliPipeline *pipeline, GstElement *tail, const CliStream *stream);
GstElement *cli_append_final_decoder (
    CliPipeline *pipeline, GstElement *tail, const CliStream *stream);
