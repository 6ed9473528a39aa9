/* The kinds of file that the command reads and writes. */
#pragma once

#include <glib.h>

typedef enum {
  CLI_FORMAT_PLM,
  CLI_FORMAT_BVH,
  CLI_FORMAT_CSV,
  CLI_FORMAT_LIVELINK,
  CLI_FORMAT_JSON,
  CLI_FORMAT_CURVES,
  CLI_FORMAT_GLB,
  CLI_FORMAT_WAV,
  CLI_FORMAT_FLAC,
  CLI_FORMAT_OPUS,
  CLI_FORMAT_WEBM,
} CliFormatId;

/* How many streams of a kind a file holds. */
typedef enum {
  CLI_HOLDS_NONE,
  CLI_HOLDS_ONE,
  CLI_HOLDS_MANY,
} CliCapacity;

typedef struct {
  CliFormatId id;
  const char *name;
  const char *extension; /* with its dot */
  CliCapacity animation;
  CliCapacity audio;
  const char *decoder; /* the element that reads its animation, or NULL */
  const char *encoder; /* the one that writes it, likewise */
} CliFormat;

const CliFormat *cli_format_get (CliFormatId id);

/* By the extension of @path, in any letter case, or NULL. */
const CliFormat *cli_format_for_path (const char *path);

/* The same, and takes .tsv and .txt for tables. */
const CliFormat *cli_format_for_input (const char *path);

/* Whether it is a format for animation, as opposed to sound or pictures. */
gboolean cli_format_is_animation (const CliFormat *format);

/* @path without its extension. */
char *cli_path_dup_stem (const char *path);
