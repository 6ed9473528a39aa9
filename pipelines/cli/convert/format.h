/* A kind of file that `plug convert` writes. format-table.h lists them. */
#pragma once

#include "common/audio.h"
#include "formats/format.h"
#include "stream/encoding.h"

/* How many streams of a kind a file holds. */
typedef enum {
  CLI_HOLDS_NONE,
  CLI_HOLDS_ONE,
  CLI_HOLDS_MANY,
} CliCapacity;

typedef struct {
  PlugForm form;
  const char *extension; /* with its dot */
  CliCapacity animation;
  CliCapacity audio;
  CliAudioCodec audio_codec;    /* CLI_AUDIO_AUTO if it can hold any */
  const char *element;          /* that gives the file's bytes, or NULL if the codec does */
  const PlugFormat *registered; /* its row in the library's registry, or NULL */
  gboolean is_container; /* it keeps streams of every kind as they are coded, and their sources */
  gboolean is_video;
  gboolean is_humanoid;     /* it holds a performer on the normalised humanoid */
  gboolean holds_character; /* with --character, its element writes the character's own file */
} CliFormat;

static inline gboolean
cli_format_holds (const CliFormat *format, PlugStreamKind kind)
{
  return format->is_container ||
      (kind == PLUG_STREAM_ANIMATION && format->animation != CLI_HOLDS_NONE) ||
      (kind == PLUG_STREAM_AUDIO && format->audio != CLI_HOLDS_NONE);
}

static inline gboolean
cli_format_holds_one_stream (const CliFormat *format)
{
  return format->animation == CLI_HOLDS_ONE || format->audio == CLI_HOLDS_ONE;
}

/* The format that reads its animation, or NULL. */
static inline const PlugFormat *
cli_format_find_reader (const CliFormat *format)
{
  if (format->is_container)
    return plug_format_find (format->form.name);
  return format->registered != NULL && format->registered->new_reader != NULL ? format->registered
                                                                              : NULL;
}

static inline gboolean
cli_format_is_lossy (const CliFormat *format)
{
  return format->audio_codec == CLI_AUDIO_OPUS || format->is_video;
}
