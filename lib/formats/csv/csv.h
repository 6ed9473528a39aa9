/* Tables with a row for each frame: plain ones, and the takes of the Live Link Face app.
 * docs/file-formats.md says what is read, guessed and written. */
#pragma once

#include "formats/rate.h"
#include "formats/reader.h"
#include "formats/writer.h"

typedef struct {
  const char *time_column; /* NULL finds it by its name */
  PlugRate input_rate;     /* for a table without times, or 0/1 */
  guint timecode_base;     /* 0 finds it from where the frame field wraps */
  gboolean swap_left_right;
} PlugCsvReadOptions;

typedef enum {
  PLUG_CSV_AUTO, /* as the stream came in */
  PLUG_CSV_PLAIN,
  PLUG_CSV_LIVE_LINK,
} PlugCsvDialect;

typedef enum {
  PLUG_SPACE_GLTF,
  PLUG_SPACE_UNITY,
} PlugSpace;

typedef struct {
  PlugCsvDialect dialect;
  gboolean world; /* poses are in the world, not relative to their parents */
  PlugSpace space;
  guint timecode_base; /* 0 for the one that the stream came with */
  gboolean swap_left_right;
} PlugCsvWriteOptions;

PlugReader *plug_csv_reader_new (const PlugCsvReadOptions *options);
PlugWriter *plug_csv_writer_new (const PlugCsvWriteOptions *options);
