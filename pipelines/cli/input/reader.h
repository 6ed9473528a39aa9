/* Hands over one stream, decoded and with its edit made, an item at a time. Only audio and
 * edits need a pipeline. */
#pragma once

#include "common/pipeline.h"
#include "compare/comparison.h"
#include "input/source.h"
#include "plume/tables.h"

typedef enum {
  CLI_READ_QUIET = 1 << 0,  /* the file's warnings are shown by another pass over it */
  CLI_READ_MONO = 1 << 1,   /* audio as one channel of floats, and not all of them as doubles */
  CLI_READ_BESIDE = 1 << 2, /* another reader shows the progress */
  CLI_READ_AS_BVH = 1 << 3, /* with the skeleton that it has in a BVH file */
} CliReadFlags;

typedef struct _CliReader CliReader;

CliReader *cli_reader_new (CliStream *stream, CliReadFlags flags, GError **error);
void cli_reader_free (CliReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliReader, cli_reader_free)

/* Frees what @item holds, and puts the next there, or NULL at the end. */
gboolean cli_reader_next (CliReader *reader, PlugItem **item, GError **error);

/* Reads both, as plug_compare() does. @b is taken to start @delay later, which may be negative. */
gboolean cli_compare_streams (CliStream *a, CliStream *b, gint64 delay, CliReadFlags flags,
    PlugComparison *comparison, GError **error);

/* The tables that a stream of samples can be exported as: markers, inputs and LSL signals. */
PlugTableList *cli_stream_list_tables (const CliStream *stream, GError **error);
