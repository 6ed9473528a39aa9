#include "input/performer.h"

#include "base/error.h"
#include "common/options.h"
#include "common/report.h"
#include "formats/gltf/character/file.h"
#include "input/reader.h"
#include "retarget/face-driver.h"
#include "retarget/face-reader.h"
#include "rig/find/find.h"

/* The motion by which a rig is judged, if its rest pose is no humanoid's. */
#define N_JUDGED_FRAMES 40
#define JUDGED_INTERVAL (100 * GST_MSECOND)

/* The elements read these files again, and would find a pipe empty. */
static gboolean
check_rereadable (const char *path, GError **error)
{
  return path == NULL || !g_file_test (path, G_FILE_TEST_EXISTS) ||
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ||
      plug_fail (
          error, PLUG_ERROR_INVALID, "%s: it is a folder, pipe or device, and not a file", path);
}

gboolean
cli_retargeting_open (CliRetargeting *retargeting, GError **error)
{
  if (!check_rereadable (retargeting->bone_map_path, error) ||
      !check_rereadable (retargeting->character_path, error))
    return FALSE;
  if (retargeting->bone_map_path != NULL &&
      !plug_bone_overrides_read (retargeting->bone_map_path, &retargeting->overrides, error))
    return FALSE;
  if (retargeting->character_path == NULL)
    return TRUE;

  const PlugBoneOverrides *overrides = &retargeting->overrides;
  g_autoptr (GError) failure = NULL;
  g_autoptr (PlugCharacterFile) file =
      plug_character_file_open (retargeting->character_path, overrides->character, &failure);
  g_autoptr (PlugCharacterFile) mapped = overrides->take != NULL && overrides->character == NULL
      ? plug_character_file_open (retargeting->character_path, overrides->take, NULL)
      : NULL;

  if (file == NULL && mapped == NULL)
    return plug_pass_error (error, &failure);
  retargeting->map_fits_character = mapped != NULL;
  retargeting->maps_character = file == NULL;
  retargeting->character =
      plug_character_ref (plug_character_file_get_character (file != NULL ? file : mapped));
  return TRUE;
}

void
cli_retargeting_clear (CliRetargeting *retargeting)
{
  g_clear_pointer (&retargeting->character, plug_character_unref);
  plug_bone_overrides_clear (&retargeting->overrides);
}

/* Besides the names that any face has, a stream may have those of the character's own shapes. */
static gboolean
has_face (PlugHeader *header, const PlugCharacter *character)
{
  if (cli_header_has_face (header))
    return TRUE;
  if (character == NULL)
    return FALSE;

  g_autoptr (PlugHeader) weights = plug_header_copy_empty (header);
  g_autoptr (PlugFaceDriver) driver =
      plug_face_driver_new (header, character->face, FALSE, weights);

  return driver != NULL;
}

/* A clip of a face alone may come with a whole skeleton. */
static gboolean
moves_below_neck (const PlugHeader *header, const PlugBoneMap *map)
{
  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    int kind = plug_bone_get_kind (bone);

    if (!plug_bone_map_has (map, bone) || (kind >= PLUG_BONE_NECK && kind <= PLUG_BONE_EYE))
      continue;
    for (int node = map->nodes[bone]; node != PLUG_NONE; node = header->nodes[node].parent) {
      if (header->nodes[node].rotation != PLUG_NONE || header->nodes[node].translation != PLUG_NONE)
        return TRUE;
      if (bone != PLUG_BONE_HIPS)
        break;
    }
  }
  return FALSE;
}

/* Some frames from the start of @stream, which are all of one header. That replaces @header. */
static PlugClip *
read_motion (const CliStream *stream, PlugHeader **header, GError **error)
{
  CliStream part = cli_stream_as_part (stream);
  g_autoptr (CliReader) reader = cli_reader_new (&part, CLI_READ_QUIET | CLI_READ_BESIDE, error);
  g_autoptr (PlugClip) motion = plug_clip_new ((*header)->n_values);
  g_autoptr (PlugItem) item = NULL;

  while (reader != NULL && cli_reader_next (reader, &item, error)) {
    if (item == NULL || motion->n_frames == N_JUDGED_FRAMES)
      return g_steal_pointer (&motion);
    if (!plug_header_equal (item->header, *header)) {
      plug_header_unref (*header);
      *header = plug_header_ref (item->header);
      plug_clip_free (motion);
      motion = plug_clip_new (item->header->n_values);
    }
    if (motion->n_frames == 0 ||
        item->time >= motion->times[motion->n_frames - 1] + JUDGED_INTERVAL)
      plug_clip_add_frame (motion, item->time, 0, item->data);
  }
  return NULL;
}

/* Sets @refusal if the stream is neither a body nor a face, or the bone map does not fit it. */
static gboolean
add_to_cast (CliCast *cast, CliStream *stream, const CliRetargeting *retargeting, GError **refusal,
    GError **error)
{
  g_autoptr (PlugHeader) header = cli_stream_dup_selected_header (stream);
  GHashTable *overrides = cast->maps_character ? NULL : retargeting->overrides.take;
  PlugHumanoid humanoid;
  gboolean is_face = has_face (header, retargeting->character);
  gboolean is_body =
      plug_humanoid_find (header, NULL, header->n_nodes > 0 ? overrides : NULL, &humanoid, refusal);

  if (!is_body && header->n_nodes > 0) {
    g_autoptr (PlugClip) motion = read_motion (stream, &header, error);

    if (motion == NULL)
      return FALSE;
    g_clear_error (refusal);
    is_body = plug_humanoid_find (header, motion, overrides, &humanoid, refusal);
  }

  if (is_body && (!is_face || moves_below_neck (header, &humanoid.map))) {
    g_ptr_array_add (cast->bodies, stream);
  } else if (is_face) {
    g_ptr_array_add (cast->faces, stream);
  } else {
    g_ptr_array_add (cast->others, stream);
    g_ptr_array_add (cast->reasons, g_strdup ((*refusal)->message));
  }
  return TRUE;
}

/* Sets @misfit if the bone map does not fit one of the streams. */
static CliCast *
sort_streams (const GPtrArray *streams, const CliRetargeting *retargeting, gboolean maps_character,
    GError **misfit, GError **error)
{
  g_autoptr (GPtrArray) animation = cli_streams_of_kind (streams, PLUG_STREAM_ANIMATION);
  g_autoptr (CliCast) cast = g_new0 (CliCast, 1);

  cast->maps_character = maps_character;
  cast->bodies = g_ptr_array_new ();
  cast->faces = g_ptr_array_new ();
  cast->others = g_ptr_array_new ();
  cast->reasons = g_ptr_array_new_with_free_func (g_free);
  PLUG_FOR_POINTERS (CliStream, stream, animation) {
    g_autoptr (GError) refusal = NULL;

    if (!add_to_cast (cast, stream, retargeting, &refusal, error))
      return NULL;
    if (refusal != NULL && *misfit == NULL &&
        !g_error_matches (refusal, PLUG_ERROR, PLUG_ERROR_UNSUPPORTED))
      g_propagate_prefixed_error (misfit, g_steal_pointer (&refusal),
          "%s does not fit %s: ", retargeting->bone_map_path, stream->name);
  }
  return g_steal_pointer (&cast);
}

CliCast *
cli_cast_new (const GPtrArray *streams, const CliRetargeting *retargeting, GError **error)
{
  g_autoptr (GError) misfit = NULL;
  g_autoptr (CliCast) cast =
      sort_streams (streams, retargeting, retargeting->maps_character, &misfit, error);

  /* A bone map is for the body, so it need not fit the props beside one. */
  if (cast == NULL || cast->bodies->len > 0)
    return g_steal_pointer (&cast);
  if (retargeting->map_fits_character && (misfit != NULL || cast->faces->len > 0))
    return sort_streams (streams, retargeting, TRUE, &misfit, error);
  if (misfit == NULL)
    return g_steal_pointer (&cast);
  g_set_error (error, misfit->domain, misfit->code, "%s%s", misfit->message,
      retargeting->character != NULL
          ? ". The keys at its top are for the take; the character's go in an object \"character\""
          : "");
  return NULL;
}

gboolean
cli_cast_note_guess (const CliCast *cast, const CliRetargeting *retargeting)
{
  if (cast->maps_character)
    cli_note ("%s: guessed that it is for %s; put its keys in an object \"character\" to say so",
        retargeting->bone_map_path, retargeting->character_path);
  return cast->maps_character;
}

void
cli_cast_free (CliCast *cast)
{
  g_ptr_array_unref (cast->bodies);
  g_ptr_array_unref (cast->faces);
  g_ptr_array_unref (cast->others);
  g_ptr_array_unref (cast->reasons);
  g_free (cast);
}

void
cli_cast_append_choice (const CliCast *cast, guint index, GString *command)
{
  const GPtrArray *kinds[] = { cast->bodies, cast->faces };

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (index >= kinds[i]->len)
      continue;

    g_autofree char *quoted = g_shell_quote (((const CliStream *) kinds[i]->pdata[index])->name);

    g_string_append_printf (command, " --stream %s", quoted);
  }
}

static gboolean
fail_as_several (const CliCast *cast, GError **error)
{
  const GPtrArray *several = cast->bodies->len > 1 ? cast->bodies : cast->faces;
  g_autofree char *names = cli_streams_dup_names (several);
  g_autoptr (GString) example = g_string_new (NULL);

  cli_cast_append_choice (cast, 0, example);
  return cli_usage_error (error,
      "a performer has one %s, and there are %u: %s; choose one, as with%s",
      several == cast->bodies ? "body" : "face", several->len, names, example->str);
}

gboolean
cli_cast_check_one (const CliCast *cast, GError **error)
{
  if (cast->bodies->len > 1 || cast->faces->len > 1)
    return fail_as_several (cast, error);
  if (cast->bodies->len + cast->faces->len > 0)
    return TRUE;
  if (cast->others->len == 0)
    return plug_fail (error, PLUG_ERROR_NOT_FOUND, "there is no body or face");

  const CliStream *first = g_ptr_array_index (cast->others, 0);

  return plug_fail (error, PLUG_ERROR_NOT_FOUND,
      "%s: %s has no face, and it is not a humanoid: %s%s", first->source->label, first->name,
      (const char *) g_ptr_array_index (cast->reasons, 0),
      cast->others->len > 1 ? "; nor is any other stream" : "");
}

static gboolean
any_has_head_angles (const GPtrArray *streams)
{
  PLUG_FOR_POINTERS (const CliStream, stream, streams) {
    g_autoptr (PlugHeader) header = cli_stream_dup_selected_header (stream);
    g_autofree gboolean *used = g_new0 (gboolean, header->n_properties + 1);
    PlugFaceReader reader;

    plug_face_reader_init (&reader, header);
    if (plug_face_reader_trace_head (&reader, used))
      return TRUE;
  }
  return FALSE;
}

static gboolean
has_entries (GHashTable *table)
{
  return table != NULL && g_hash_table_size (table) > 0;
}

const char *
cli_cast_why_ignored (const CliCast *cast, const CliRetargeting *retargeting, const char *option)
{
  if (g_str_equal (option, "character") ||
      (g_str_equal (option, "bone-map") && cast->maps_character))
    return NULL;
  if (g_str_equal (option, "bone-map") && has_entries (retargeting->overrides.character)) {
    if (retargeting->character != NULL)
      return NULL;
    if (!has_entries (retargeting->overrides.take))
      return "it names only a character's bones, and there is no --character";
  }
  if (cast->bodies->len == 0)
    return "it is for a body, and there is only a face";
  if (g_str_equal (option, "head") && !any_has_head_angles (cast->faces) &&
      !any_has_head_angles (cast->bodies))
    return "it chooses between the body and a face tracker's head angles, and there are none";
  return NULL;
}

static void
add_retargeting (CliEdit *edit, const CliRetargeting *retargeting)
{
  static const CliFilter filters[] = {
    { .element = "plugretarget", .property = "stall-timeout" },
    { .element = "plugretarget", .property = "character" },
    { .element = "plugretarget", .property = "bone-map" },
    { .element = "plugretarget", .property = "map-character" },
    { .element = "plugretarget", .property = "feet" },
    { .element = "plugretarget", .property = "head" },
  };
  /* A performer has readers of its own, so a stall is only a slow disk, which must not change the
   * result. */
  const char *const values[] = { "0", retargeting->character_path, retargeting->bone_map_path,
    retargeting->maps_character ? "true" : NULL, retargeting->feet, retargeting->head };

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    if (values[i] != NULL)
      edit->steps[edit->n_steps++] =
          (CliStep){ filters[i].property, values[i], .filter = &filters[i] };
  }
}

CliStream *
cli_performer_new (CliStream *body, CliStream *face, const CliRetargeting *retargeting)
{
  CliStream *leader = body != NULL ? body : face;
  CliStream *performer = g_memdup2 (leader, sizeof *leader);
  CliEdit *edit = &performer->edit;

  performer->parts = g_ptr_array_new ();
  g_ptr_array_add (performer->parts, leader);
  if (body != NULL && face != NULL)
    g_ptr_array_add (performer->parts, face);
  performer->name = body != NULL && face != NULL && body->source == face->source
      ? cli_source_dup_stream_name (body->source)
      : g_strdup (leader->name);

  edit->n_steps = 0;
  add_retargeting (edit, retargeting);
  for (guint i = 0; i < leader->edit.n_steps; i++) {
    if (!leader->edit.steps[i].filter->precedes_merge)
      edit->steps[edit->n_steps++] = leader->edit.steps[i];
  }
  return performer;
}

void
cli_performer_free (CliStream *performer)
{
  g_ptr_array_unref (performer->parts);
  g_free (performer->name);
  g_free (performer);
}
