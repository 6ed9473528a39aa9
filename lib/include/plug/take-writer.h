/* Writing streams of animation to a .plm file, compressed within an error bound. Times are
 * nanoseconds from the start of the take. A take with audio needs the element plumemux.
 *
 * Frames that come in real time reach the file every second, so if the program crashes, at most
 * the last 2 s are lost. Frames that come faster are put in order of time first. Feed the streams
 * side by side then, since what one is ahead of another waits in memory.
 *
 * Threads: one thread uses a writer at a time.
 */
#pragma once

#include <plug/header.h>

G_BEGIN_DECLS

typedef struct _PlugTakeWriter PlugTakeWriter;

/* Creates the file, or replaces it. */
PLUG_API PlugTakeWriter *plug_take_writer_new (const char *path, GError **error);

/* Finishes the file if that has not been done, but cannot report a failure. */
PLUG_API void plug_take_writer_free (PlugTakeWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugTakeWriter, plug_take_writer_free)

/* Seals @header if need be, and returns the stream's number or PLUG_NONE. No scalar will be off by
 * more than @tolerance, and no node by more than @distance metres in the world; plugcurvefit's
 * defaults are 0.001 and 0.0001. If both are 0, every bit is kept. */
PLUG_API int plug_take_writer_add_stream (
    PlugTakeWriter *writer, PlugHeader *header, double tolerance, double distance, GError **error);

/* @values is a frame of the stream's header. Within a stream, times must not fall. */
PLUG_API gboolean plug_take_writer_add_frame (
    PlugTakeWriter *writer, int stream, gint64 time, const float *values, GError **error);

/* Says that nothing was measured for a while, so that players do not interpolate across it. */
PLUG_API gboolean plug_take_writer_add_gap (
    PlugTakeWriter *writer, int stream, gint64 time, gint64 duration, GError **error);

/* Writes the rest and closes the file. After this the writer can only be freed. */
PLUG_API gboolean plug_take_writer_finish (PlugTakeWriter *writer, GError **error);

G_END_DECLS
