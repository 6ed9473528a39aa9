/* Tables with a row for each frame: plain ones, and the takes of the Live Link Face app.
 * docs/file-formats.md says what is read, guessed and written. */
#pragma once

#include "formats/options.h"
#include "formats/reader.h"
#include "formats/writer.h"

typedef enum {
  PLUG_TIME_UNIT_AUTO,
  PLUG_TIME_UNIT_S,
  PLUG_TIME_UNIT_MS,
  PLUG_TIME_UNIT_US,
  PLUG_TIME_UNIT_NS,
} PlugTimeUnit;

typedef enum {
  PLUG_MARK_AUTO,
  PLUG_MARK_POINT,
  PLUG_MARK_COMMA,
} PlugDecimalMark;

typedef enum {
  PLUG_WEIGHTS_AUTO,
  PLUG_WEIGHTS_FRACTION,
  PLUG_WEIGHTS_PERCENT,
} PlugWeights;

/* Zeros leave everything to be found from the table. */
typedef struct {
  const char *time_column;
  PlugTimeUnit time_unit;
  const char *time_origin; /* seconds, as text so that a date keeps its nanoseconds */
  PlugRate input_rate;     /* for a table without times */
  PlugRate timecode_base;
  const char *split_by; /* headings, with commas between them */
  const char *skip_columns;
  PlugDecimalMark decimal_mark;
  PlugWeights weights;
  gboolean swap_left_right;
  PlugBound accepted; /* rounding that is no error, if it is more than the default 0.001 */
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

typedef enum {
  PLUG_CSV_COMMA,
  PLUG_CSV_TAB,
  PLUG_CSV_SEMICOLON,
  PLUG_CSV_BAR,
} PlugCsvDelimiter;

/* The character of each, and its name. */
#define PLUG_CSV_DELIMITER_CHARACTERS ",\t;|"
extern const PlugOptionChoice plug_csv_delimiter_choices[];

typedef struct {
  PlugCsvDialect dialect;
  PlugCsvDelimiter delimiter;
  gboolean starts_late; /* no blank rows lead from time 0 up to the first frame */
  gboolean world;       /* poses are in the world, not relative to their parents */
  PlugSpace space;
  PlugRate timecode_base; /* 0 for the one that the stream came with */
  gboolean swap_left_right;
} PlugCsvWriteOptions;

PlugReader *plug_csv_reader_new (const PlugCsvReadOptions *options);
PlugWriter *plug_csv_writer_new (const PlugCsvWriteOptions *options);
