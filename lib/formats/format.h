/* The registry of file formats. A format describes itself in its own folder, and has one row in
 * format.c. The command, plug_take_open() and the elements all follow from that row. */
#pragma once

#include "formats/form.h"
#include "formats/options.h"
#include "formats/reader.h"
#include "formats/source.h"
#include "formats/writer.h"

/* A probe is shown this many bytes from the top of a file, at most. */
#define PLUG_PROBE_SIZE (64 << 10)

typedef enum {
  PLUG_PROBE_NO,
  PLUG_PROBE_POSSIBLE, /* it may be a damaged file of the format */
  PLUG_PROBE_LIKELY,   /* it has the format's shape, as other formats may */
  PLUG_PROBE_CERTAIN,  /* it has the format's own keywords */
} PlugProbeResult;

typedef struct {
  const char *name;        /* as "bvh", whose elements are plugbvhdec and plugbvhenc */
  const char *title;       /* as "BVH" */
  const char *media_types; /* as "text/x-trc; text/csv" */
  const char *extensions;  /* as ".csv .tsv": a file that no probe knows is tried by its name */

  /* A format has one of these, to judge the top of a file. The first is for text: @lines ends in
   * NULL, and the last line may be cut short. */
  PlugProbeResult (*probe) (const char *const *lines);
  PlugProbeResult (*probe_bytes) (const guint8 *data, gsize size);
  /* For a format with two media types: whether a file that begins with @data is of the first. */
  gboolean (*is_first_media_type) (const guint8 *data, gsize size);
  /* Whether the whole of a small file is another program's, which shares the extension; or NULL. */
  gboolean (*is_foreign) (const char *text);

  const char *read_summary; /* one line that describes the element */
  PlugOptionTable read_options;
  PlugReader *(*new_reader) (gconstpointer options);
  gboolean has_several_streams;
  gboolean names_streams; /* even an only stream has its header's name, not the file's */
  /* The real paths of the other files that hold the data of the one at @path, or of the one that an
   * exact .plm there stores; or NULL. */
  GStrv (*list_side_files) (const char *path);
  /* Whether the file at @path is a model with no animation; or NULL. */
  gboolean (*is_still) (const char *path);

  /* In place of a reader, for a format that is not parsed from top to bottom. It then needs an
   * element of its own. This is as plug_source_open(). */
  PlugSource *(*open) (const PlugPlmInput *input, const char *name, GError **error);
  gboolean is_audio;

  const char *write_summary;
  PlugOptionTable write_options;
  PlugWriter *(*new_writer) (gconstpointer options); /* or NULL */
  gboolean writes_samples; /* it can take PLUME samples in place of frames */
  /* Ends in { NULL }. The first is what the format's first extension stands for. NULL means one
   * form, which has the format's name. */
  const PlugForm *forms;
} PlugFormat;

/* Ends in NULL. */
extern const PlugFormat *const plug_formats[];

const PlugFormat *plug_format_find (const char *name);

/* The format of a file that begins with @data, or NULL. @encoding is as for plug_text_new(). */
const PlugFormat *plug_format_probe (
    const guint8 *data, gsize size, const char *encoding, PlugProbeResult *certainty);

/* The same, but only for a format with a reader, and if the file has its own keywords. */
const PlugFormat *plug_format_identify (const guint8 *data, gsize size, const char *encoding);

/* By the extension of @path, in any letter case, or NULL. */
const PlugFormat *plug_format_for_path (const char *path);

/* The one of its media types that suits a file which begins with @data. */
char *plug_format_dup_media_type (const PlugFormat *format, const guint8 *data, gsize size);

/* As the format's list_side_files, but never NULL. @format may be. An exact .plm has those of the
 * file that it stores. */
GStrv plug_format_list_side_files (const PlugFormat *format, const char *path);

/* The options that every reader has, for a PlugReaderOptions. */
extern const PlugOptionTable plug_reader_options;

/* @options maps names to values as text, and may be NULL. Other formats' are ignored. */
PlugReader *plug_format_new_reader (const PlugFormat *format, GHashTable *options, GError **error);
PlugWriter *plug_format_new_writer (const PlugFormat *format, GHashTable *options, GError **error);
