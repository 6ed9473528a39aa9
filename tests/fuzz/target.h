/* The parsers that are fuzzed. docs/testing.md says how to run them. */
#pragma once

#include "base/wire.h"
#include "model/clip.h"
#include "model/header.h"

typedef struct {
  const char *name;
  /* Returns whether the input was understood. Aborts if a promise of the parser is broken. */
  gboolean (*run) (const guint8 *data, gsize size);
  /* Adds sound inputs, as GBytes, to those in corpus/NAME. Binary ones are made by today's
   * encoders, so that they never go stale. May be NULL. */
  void (*add_seeds) (GPtrArray *seeds);
} FuzzTarget;

extern const FuzzTarget fuzz_bvh, fuzz_csv, fuzz_gltf, fuzz_json, fuzz_markers, fuzz_tables;
extern const FuzzTarget fuzz_header, fuzz_header_codec, fuzz_transcript, fuzz_curves, fuzz_delta;
extern const FuzzTarget fuzz_container, fuzz_index;
extern const FuzzTarget fuzz_columns;
extern const FuzzTarget fuzz_fbx;
extern const FuzzTarget fuzz_rows;
extern const FuzzTarget fuzz_audio, fuzz_pcm;
extern const FuzzTarget fuzz_character;
extern const FuzzTarget fuzz_bone_map, fuzz_humanoid;
extern const FuzzTarget fuzz_plug, fuzz_avatar, fuzz_vmc, fuzz_livelink;

/* Ends in NULL. */
extern const FuzzTarget *const fuzz_targets[];

/* Exits if there is none of that name. */
const FuzzTarget *fuzz_find_target (const char *name);

/* Unlike g_assert(), this cannot be compiled out. */
#define REQUIRE(condition) \
  G_STMT_START \
  { \
    if (!(condition)) \
      g_error ("%s: not %s", G_STRLOC, #condition); \
  } \
  G_STMT_END

/* An input that stands for several messages has each behind its length, a varint. A piece is copied
 * so that a read past its end is seen. NULL after the last. */
void fuzz_append_piece (GByteArray *input, const void *data, gsize size);
GBytes *fuzz_take_piece (PlugCursor *input);

/* The arguments for a function that takes data and a size. */
#define DATA_AND_SIZE(bytes) g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes)

/* A small stream with a property of every kind, a gap and a value that is not finite. */
PlugHeader *fuzz_sample_header (void);
PlugClip *fuzz_sample_clip (const PlugHeader *header, guint n_frames);
