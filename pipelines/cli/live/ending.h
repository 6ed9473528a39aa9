/* Where the streams of a recording end. */
#pragma once

#include <gst/gst.h>

/* Drops what leaves plugaudiosync's @srcpad from @end on, cutting audio at the sample. */
void cli_cut_at (GstPad *srcpad, GstClockTime end);
