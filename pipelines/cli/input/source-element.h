/* An element that gives streams of a source that is already open, from one thread. */
#pragma once

#include "input/source.h"

/* The element is floating, and has a pad for @stream, which must outlive it. It keeps @position,
 * unless that is NULL, at how many bytes of the file are done. It may leave out what is
 * before @skipped. */
GstElement *cli_source_element_new (
    CliStream *stream, GstClockTime skipped, _Atomic guint64 *position);

/* Adds a pad for another stream of the same source, before the element starts. */
void cli_source_element_add_stream (GstElement *element, CliStream *stream);
