/* Elements that move a stream along the take's timeline. They restamp buffers and gaps, and what
 * leaves them is in running time. */
#pragma once

#include <gst/gst.h>

/* For any stream, coded or not. */
GstElement *cli_shift_new (gint64 shift);

/* For raw frames, PCM and samples: keeps what lies from @start to @end after @shift, and moves
 * @start to time 0. @end may be GST_CLOCK_TIME_NONE. */
GstElement *cli_cut_new (gint64 shift, GstClockTime start, GstClockTime end);

/* For PCM on its way to a file with no timestamps: puts silence ahead of it and in its holes. */
GstElement *cli_silence_filler_new (void);
