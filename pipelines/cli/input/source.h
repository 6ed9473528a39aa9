/* An input of the command: an open source, what messages call it, and its streams' edits. */
#pragma once

#include "formats/open.h"
#include "input/edit.h"
#include "input/hints.h"
#include "input/identity.h"

typedef struct _CliSource CliSource;

typedef struct {
  CliSource *source;
  const PlugSourceStream *info;
  char *name; /* which the command may change */
  CliEdit edit;
  GPtrArray *parts; /* of a performer: its body, then its face, or just one; otherwise NULL */

  /* Before the edit. For other files than .plm, a pipeline moves @end on as it reads. */
  GstClockTime start;
  GstClockTime end;
} CliStream;

struct _CliSource {
  char *path;
  char *label;              /* what messages call it: at first, the path */
  GHashTable *options;      /* for its reader: values as text by name */
  GStrv side_files;         /* the paths of others that hold its data, as a .gltf's buffers do */
  guint64 size;             /* with those */
  const PlugFormat *format; /* NULL for audio; "plm" if it is exact, whatever it stores */
  PlugSource *file;
  GPtrArray *streams; /* of CliStream */

  GHashTable *reported; /* the messages about it that readers have printed */
  gboolean has_losses;  /* damage cost a conversion some of it */

  /* Private. */
  char *sha256;
};

/* @format may be NULL, to go by the file's content and then its extension. A file in no format
 * that Plug reads gives PLUG_ERROR_UNSUPPORTED. @options is copied. */
CliSource *cli_source_open (
    const char *path, const PlugFormat *format, GHashTable *options, GError **error);
void cli_source_free (CliSource *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliSource, cli_source_free)

/* Opens a text file again with the unit, axes and so on that @model was read with, unless its own
 * guesses make its skeleton more like @model's. Options that were given overrule both. This may
 * replace the headers of its streams. */
gboolean cli_source_read_like (CliSource *source, const PlugHeader *model, GError **error);

/* Opens a text file again as if the option @name, a static string, had been given. This replaces
 * the headers of its streams. */
gboolean cli_source_read_with (
    CliSource *source, const char *name, const char *value, GError **error);

/* A text file of one stream is opened again, so that its header has the name too. */
gboolean cli_stream_rename (CliStream *stream, const char *name, GError **error);

/* Fails if an option among @hints takes effect on none of @sources. */
gboolean cli_sources_check_hints (
    CliSource *const *sources, guint n_sources, const CliHints *hints, GError **error);

/* The name of the file without its folder and extension; for an exact .plm, of the stored file. */
char *cli_source_dup_stream_name (const CliSource *source);

/* As cli_identity_dup_sha256(), but it reads the file only once. */
const char *cli_source_get_sha256 (CliSource *source, GError **error);

/* These are for a .plm. The first reads it all, to find every fault and count what it holds, and
 * may replace the streams. The second does so too, and says whether it is neither cut nor damaged.
 */
gboolean cli_source_scan (CliSource *source, GError **error);
gboolean cli_source_is_whole (CliSource *source);
void cli_source_warn_of_faults (const CliSource *source);

/* Whether it is a cut or damaged .plm, or stores one. This scans it. */
gboolean cli_source_may_have_lost_stream (CliSource *source);

/* Streams in an encoding from a later version are not among a source's streams. The second names
 * them in warnings, which @fate ends by saying what becomes of them. */
gboolean cli_source_has_unknown (const CliSource *source);
void cli_source_warn_of_unknown (const CliSource *source, const char *fate);

/* Metres in one unit of the BVH file that a stream came from, or 0. */
double cli_header_get_unit (const PlugHeader *header);

/* Whether it has values that are named as ARKit's or VRM's. */
gboolean cli_header_has_face (const PlugHeader *header);

/* What --select and --choose leave of its header. If they are in error, it is all of the header,
 * and their element will say why. */
PlugHeader *cli_stream_dup_selected_header (const CliStream *stream);

GPtrArray *cli_streams_of_kind (const GPtrArray *streams, PlugStreamKind kind);

/* The stream of that name, or else the only one that differs from it in letter case, or NULL. */
CliStream *cli_streams_find (const GPtrArray *streams, const char *name);

/* "face, body, voice" */
char *cli_streams_dup_names (const GPtrArray *streams);

/* The player that it was recorded from, or 0. */
guint cli_stream_get_player_id (const CliStream *stream);

/* Whether all of it is stored in that encoding. */
gboolean cli_stream_is_stored_as (const CliStream *stream, PlugEncoding encoding);

/* A shallow copy of @stream, which needs no freeing, with as much of its edit as comes before it
 * joins a performer. */
CliStream cli_stream_as_part (const CliStream *stream);

/* A shallow copy of @stream with no edit, which needs no freeing. */
static inline CliStream
cli_stream_unedited (const CliStream *stream)
{
  CliStream unedited = *stream;

  unedited.edit = (CliEdit){ .end = GST_CLOCK_TIME_NONE };
  return unedited;
}
