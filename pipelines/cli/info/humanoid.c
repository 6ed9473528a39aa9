#include "info/humanoid.h"

#include "base/error.h"

#define MAX_KEPT_FRAMES 64
#define MAX_KEPT_VALUES 4000000

/* How much of a recording is decoded. */
#define START_DURATION (10 * GST_SECOND)
#define START_VALUES 20000000

static void
set_header (CliHumanoid *humanoid, PlugHeader *header)
{
  g_clear_pointer (&humanoid->header, plug_header_unref);
  g_clear_pointer (&humanoid->motion, plug_clip_free);
  humanoid->header = plug_header_ref (header);
  humanoid->motion = plug_clip_new (header->n_values);
  humanoid->stride = 1;
  humanoid->n_frames = 0;
}

CliHumanoid *
cli_humanoid_new (PlugHeader *header)
{
  if (header == NULL || header->n_nodes == 0)
    return NULL;

  CliHumanoid *humanoid = g_new0 (CliHumanoid, 1);

  set_header (humanoid, header);
  return humanoid;
}

void
cli_humanoid_free (CliHumanoid *humanoid)
{
  plug_header_unref (humanoid->header);
  plug_clip_free (humanoid->motion);
  g_clear_error (&humanoid->refusal);
  g_free (humanoid);
}

static void
drop_every_other_frame (CliHumanoid *humanoid)
{
  g_autoptr (PlugClip) all = humanoid->motion;

  humanoid->motion = plug_clip_new (all->n_values);
  for (guint i = 0; i < all->n_frames; i += 2)
    plug_clip_add_frame (humanoid->motion, 0, 0, plug_clip_frame (all, i));
  humanoid->stride *= 2;
}

void
cli_humanoid_add_frame (CliHumanoid *humanoid, const PlugItem *frame)
{
  if (frame->header != humanoid->header) {
    if (humanoid->n_frames == 0 || frame->header->n_nodes > humanoid->header->n_nodes)
      set_header (humanoid, frame->header);
    else if (!plug_header_equal (frame->header, humanoid->header))
      return;
  }
  if (humanoid->n_frames++ % humanoid->stride != 0)
    return;

  PlugClip *motion = humanoid->motion;

  plug_clip_add_frame (motion, 0, 0, frame->data);
  if (motion->n_frames == MAX_KEPT_FRAMES || motion->n_frames * motion->n_values > MAX_KEPT_VALUES)
    drop_every_other_frame (humanoid);
}

gboolean
cli_humanoid_read_start (CliHumanoid *humanoid, CliStream *stream, GError **error)
{
  g_autoptr (CliReader) reader = cli_reader_new (stream, CLI_READ_QUIET | CLI_READ_BESIDE, NULL);
  g_autoptr (PlugItem) item = NULL;
  guint64 start = PLUG_NO_TIME, n_values = 0;

  /* The rest of the summary reports damage, and what comes before it will do here. */
  while (reader != NULL && cli_reader_next (reader, &item, NULL) && item != NULL) {
    cli_humanoid_add_frame (humanoid, item);
    start = MIN (start, item->time);
    n_values += item->header->n_values + 1;
    if (item->time - start > START_DURATION || n_values > START_VALUES)
      break;
  }
  return cli_check_not_interrupted (error);
}

static gboolean
find_with (CliHumanoid *humanoid, GHashTable *overrides, GError **error)
{
  g_clear_error (&humanoid->refusal);
  humanoid->has_overrides = overrides != NULL;
  return plug_humanoid_find (
             humanoid->header, humanoid->motion, overrides, &humanoid->found, &humanoid->refusal) ||
      g_error_matches (humanoid->refusal, PLUG_ERROR, PLUG_ERROR_UNSUPPORTED) ||
      plug_pass_error (error, &humanoid->refusal);
}

gboolean
cli_humanoid_find (CliHumanoid *humanoid, const PlugBoneOverrides *bone_map,
    gboolean may_be_character, GError **error)
{
  GHashTable *overrides = bone_map->take;

  /* A file that moves may be the take or the character, so the take's keys are tried first. */
  if (may_be_character && bone_map->character != NULL) {
    if (overrides != NULL && humanoid->n_frames > 1 && find_with (humanoid, overrides, NULL))
      return TRUE;
    overrides = bone_map->character;
  }
  if (find_with (humanoid, overrides, error))
    return TRUE;
  find_with (humanoid, NULL, NULL);
  return FALSE;
}

const char *
cli_humanoid_get_method (const CliHumanoid *humanoid)
{
  static const char *const METHODS[] = {
    [PLUG_FOUND_STATED] = "stated",
    [PLUG_FOUND_BY_NAMES] = "names",
    [PLUG_FOUND_BY_SHAPE] = "shape",
  };

  return METHODS[humanoid->found.found_by];
}

const char *
cli_humanoid_get_node (const CliHumanoid *humanoid, int bone)
{
  int node = humanoid->found.map.nodes[bone];

  return node != PLUG_NONE ? humanoid->header->nodes[node].label : NULL;
}
