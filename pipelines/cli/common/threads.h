/* Makes a streaming thread that cannot be started an error on the bus.
 *
 * GStreamer's own task pool only logs that failure. The task still counts as running, so stopping
 * its element waits for ever.
 */
#pragma once

#include <gst/gst.h>

/* To be called before any thread is started. */
void cli_threads_init (void);

/* Takes the sync handler of @pipeline's bus. Fails if there is no thread to be had even now. */
gboolean cli_guard_threads (GstElement *pipeline, GError **error);

/* Starts a thread, or fails with a message for users. */
GThread *cli_thread_new (const char *name, GThreadFunc run, gpointer data, GError **error);
