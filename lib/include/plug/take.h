/* A take is an open file: streams of animation and audio on one timeline. Times are nanoseconds
 * from its start.
 *
 * A .plm is read as it is needed. One that is cut or damaged opens, and what it has lost is a gap.
 * Other formats are read whole on opening, with the defaults of `plug convert`, and held in memory.
 *
 * Threads: a take never changes, so any number of threads may use one and hold references to it.
 */
#pragma once

#include <plug/header.h>

G_BEGIN_DECLS

typedef struct _PlugTake PlugTake;

/* Both tell the format by the content, and return NULL on failure. @path names a regular file, not
 * a pipe. @data is not copied, and must last as long as the take does. */
PLUG_API PlugTake *plug_take_open (const char *path, GError **error);
PLUG_API PlugTake *plug_take_open_memory (const void *data, gsize size, GError **error);

PLUG_API PlugTake *plug_take_ref (PlugTake *take);
PLUG_API void plug_take_unref (PlugTake *take);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugTake, plug_take_unref)

/* What opening found, as text for the user, numbered from 0. A warning says what is wrong with the
 * file or was left out; any other message says what was guessed. @is_warning may be NULL. A .plm is
 * not read through, so damage within it may have no message. */
PLUG_API int plug_take_get_n_messages (const PlugTake *take);
PLUG_API const char *plug_take_get_message (
    const PlugTake *take, int message, gboolean *is_warning);

/* Up to the end of its last stream. */
PLUG_API gint64 plug_take_get_duration (const PlugTake *take);

/* Streams are numbered from 0, and each has a name of its own. */
PLUG_API int plug_take_get_n_streams (const PlugTake *take);
PLUG_API const char *plug_take_get_stream_name (const PlugTake *take, int stream);

/* The stream called @name or, if that is NULL, the first one of animation; or else PLUG_NONE. */
PLUG_API int plug_take_find_stream (const PlugTake *take, const char *name);

/* NULL unless the stream is animation. Where its header changes along the way, this one has every
 * node and property that it ever has. It belongs to @take. */
PLUG_API PlugHeader *plug_take_get_stream_header (const PlugTake *take, int stream);

G_END_DECLS
