/* Parsing the HIERARCHY part of a BVH file. Line ends matter only in that they end a name. */
#pragma once

#include "formats/bvh/skeleton.h"
#include "formats/notes.h"

typedef enum {
  PLUG_BVH_EXPECT_HIERARCHY,
  PLUG_BVH_EXPECT_KEYWORD,
  PLUG_BVH_EXPECT_BRACE,
  PLUG_BVH_EXPECT_OFFSET,
  PLUG_BVH_EXPECT_CHANNEL_COUNT,
  PLUG_BVH_EXPECT_CHANNEL,
  PLUG_BVH_EXPECT_NOTHING, /* MOTION has come */
} PlugBvhExpect;

typedef struct {
  PlugReader *reader;
  GArray *joints;
  PlugNotes *notes;
  guint n_channels; /* of all joints */
  PlugBvhExpect expect;
  int open_joint; /* PLUG_NONE at first */

  /* Private. */
  guint depth;
  guint n_read; /* of the offset's numbers, or of the channels */
  guint n_wanted;
  gboolean met_comma;
} PlugBvhHierarchy;

gboolean plug_bvh_hierarchy_read_line (
    PlugBvhHierarchy *hierarchy, const char *line, GError **error);

/* Warns of the first decimal comma in a file. */
void plug_bvh_hierarchy_note_comma (PlugBvhHierarchy *hierarchy);

static inline gboolean
plug_bvh_is_space (char character)
{
  return character == ' ' || (character >= '\t' && character <= '\r');
}

static inline const char *
plug_bvh_skip_spaces (const char *text)
{
  while (plug_bvh_is_space (*text))
    text++;
  return text;
}
