/* The humanoid that `plug info` shows for a stream with nodes. */
#pragma once

#include "formats/bone-overrides.h"
#include "input/reader.h"
#include "rig/find/find.h"

typedef struct {
  PlugHeader *header; /* the stream's header with the most nodes; @found is of these */
  PlugHumanoid found;
  GError *refusal; /* or NULL if there is a humanoid */
  gboolean has_overrides;

  /* Private. */
  PlugClip *motion; /* every @stride'th frame */
  guint64 stride;
  guint64 n_frames;
} CliHumanoid;

/* NULL unless @header has nodes. */
CliHumanoid *cli_humanoid_new (PlugHeader *header);
void cli_humanoid_free (CliHumanoid *humanoid);

/* Either gives it the motion to judge by: each frame in turn, or the first seconds of @stream. */
void cli_humanoid_add_frame (CliHumanoid *humanoid, const PlugItem *frame);
gboolean cli_humanoid_read_start (CliHumanoid *humanoid, CliStream *stream, GError **error);

/* Sets @found or @refusal. Fails, having set them without it, if @bone_map does not fit. */
gboolean cli_humanoid_find (CliHumanoid *humanoid, const PlugBoneOverrides *bone_map,
    gboolean may_be_character, GError **error);

/* "stated", "names" or "shape" */
const char *cli_humanoid_get_method (const CliHumanoid *humanoid);

/* The label of the node of @bone, or NULL. */
const char *cli_humanoid_get_node (const CliHumanoid *humanoid, int bone);
