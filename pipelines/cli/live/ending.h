/* Where the streams of a recording end. */
#pragma once

#include <gst/gst.h>

/* Cuts what leaves plugaudiosync's @srcpad at @end, which may be GST_CLOCK_TIME_NONE. It also drops
 * the few seconds of silence between stopping a tracker and stopping the recorder, which would
 * otherwise come out as empty rows. */
void cli_tidy_ending (GstPad *srcpad, GstClockTime end);
