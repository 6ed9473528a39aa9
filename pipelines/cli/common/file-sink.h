/* A sink for a file, pipe or device that the command has opened.
 *
 * filesink would open the file a second time, apart from its lock. fdsink ignores
 * GST_BUFFER_FLAG_SYNC_AFTER, and seeks in a standard output that already holds something. Neither
 * gives the cause of a failure apart from its debug text.
 */
#pragma once

#include <gst/gst.h>

/* Returns a floating element that writes to @fd and does not close it. It waits for neither the
 * clock nor a first buffer. Unless it @may_seek, as encoders do to complete a header, it only ever
 * adds. A buffer with GST_BUFFER_FLAG_SYNC_AFTER is on the disk before the next is taken. */
GstElement *cli_file_sink_new (int fd, gboolean may_seek);
