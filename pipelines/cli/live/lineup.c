#include "live/lineup.h"

#include "common/options.h"
#include "net/protocols.h"
#include "net/trackers/vmc-origin.h"

void
cli_lineup_clear (CliLineup *lineup)
{
  g_clear_pointer (&lineup->performers, g_ptr_array_unref);
  g_clear_pointer (&lineup->casts, g_ptr_array_unref);
  cli_retargeting_clear (&lineup->retargeting);
}

static guint
count_performers (const CliCast *cast)
{
  return MAX (cast->bodies->len, cast->faces->len);
}

/* The options that pick the first performer or, if @is_sent, two with a destination each. */
static char *
dup_example (const CliCast *cast, gboolean is_sent)
{
  GString *example = g_string_new (NULL);

  for (guint i = 0; i < (is_sent ? 2 : 1); i++) {
    cli_cast_append_choice (cast, i, example);
    if (is_sent)
      g_string_append_printf (example, " --send vmc://HOST:%u", plug_vmc_protocol.default_port + i);
  }
  return g_string_free (example, FALSE);
}

/* Bodies and faces are paired in order, so there must be as many of each, or none of one. */
static gboolean
check_pairs (const CliCast *cast, gboolean is_sent, GError **error)
{
  if (cast->bodies->len == cast->faces->len || cast->bodies->len == 0 || cast->faces->len == 0)
    return TRUE;

  g_autofree char *bodies = cli_streams_dup_names (cast->bodies);
  g_autofree char *faces = cli_streams_dup_names (cast->faces);
  g_autofree char *example = dup_example (cast, is_sent && cast->bodies->len > 1);

  return cli_usage_error (error,
      "nothing says which face (%s) goes with which body (%s); pair them, as with%s", faces, bodies,
      example);
}

static CliStream *
get_nth (const GPtrArray *streams, guint index)
{
  return index < streams->len ? g_ptr_array_index (streams, index) : NULL;
}

/* @lineup owns the result. */
static const CliCast *
add_cast (CliLineup *lineup, const GPtrArray *streams, GError **error)
{
  CliCast *cast = cli_cast_new (streams, &lineup->retargeting, error);

  if (cast == NULL)
    return NULL;
  if (lineup->casts == NULL)
    lineup->casts = g_ptr_array_new_with_free_func ((GDestroyNotify) cli_cast_free);
  g_ptr_array_add (lineup->casts, cast);
  if (!lineup->has_noted_guess)
    lineup->has_noted_guess = cli_cast_note_guess (cast, &lineup->retargeting);

  /* Audio alone is played as it is, since another --send may have a use for the character. */
  gboolean lacks_performer = lineup->retargeting.character != NULL &&
      count_performers (cast) == 0 && cast->others->len > 0;

  return !lacks_performer || cli_cast_check_one (cast, error) ? cast : NULL;
}

static CliStream *
add_performer (CliLineup *lineup, const CliCast *cast, guint index, CliRetargeting how)
{
  how.maps_character = cast->maps_character;

  CliStream *performer =
      cli_performer_new (get_nth (cast->bodies, index), get_nth (cast->faces, index), &how);

  if (lineup->performers == NULL)
    lineup->performers = g_ptr_array_new_with_free_func ((GDestroyNotify) cli_performer_free);
  g_ptr_array_add (lineup->performers, performer);
  return performer;
}

static void
add_the_rest (GPtrArray *played, const GPtrArray *streams, const CliCast *cast)
{
  PLUG_FOR_POINTERS (CliStream, stream, streams) {
    if (!g_ptr_array_find (cast->bodies, stream, NULL) &&
        !g_ptr_array_find (cast->faces, stream, NULL))
      g_ptr_array_add (played, stream);
  }
}

GPtrArray *
cli_lineup_cast (CliLineup *lineup, const GPtrArray *streams, GError **error)
{
  if (lineup->retargeting.character == NULL)
    return g_ptr_array_ref ((GPtrArray *) streams);

  const CliCast *cast = add_cast (lineup, streams, error);

  if (cast == NULL || !check_pairs (cast, FALSE, error))
    return NULL;

  GPtrArray *played = g_ptr_array_new ();

  for (guint i = 0; i < count_performers (cast); i++)
    g_ptr_array_add (played, add_performer (lineup, cast, i, lineup->retargeting));
  add_the_rest (played, streams, cast);
  return played;
}

static gboolean
fail_as_crowded (const CliCast *cast, GError **error)
{
  const GPtrArray *several = cast->bodies->len > 1 ? cast->bodies : cast->faces;
  g_autofree char *names = cli_streams_dup_names (several);
  g_autofree char *example = dup_example (cast, TRUE);

  return cli_usage_error (error,
      "a VMC receiver has one avatar, so the %u %s (%s) need a --send each, as in%s", several->len,
      several == cast->bodies ? "bodies" : "faces", names, example);
}

static gboolean
has_options (const CliRetargeting *how)
{
  return how->character != NULL || how->bone_map_path != NULL || how->feet != NULL ||
      how->head != NULL;
}

static CliStream *
add_vmc_performer (CliLineup *lineup, const CliCast *cast, guint index)
{
  CliRetargeting how = lineup->retargeting;
  CliStream *body = get_nth (cast->bodies, index);
  CliStream *face = get_nth (cast->faces, index);
  CliStream *leader = body != NULL ? body : face;
  gboolean is_plain_vmc = !has_options (&how) && plug_vmc_is_origin (leader->info->header);

  if (is_plain_vmc && (body == NULL || face == NULL))
    return leader;

  /* Planting bends the legs to suit one figure, and the receiver's avatar may be another. */
  if (how.feet == NULL)
    how.feet = "free";

  CliStream *performer = add_performer (lineup, cast, index, how);

  /* It is only merged. Its rig needs no look ahead, and plugretarget would drop its devices. */
  if (is_plain_vmc)
    performer->edit.n_steps = 0;
  return performer;
}

GPtrArray *
cli_lineup_cast_for_vmc (
    CliLineup *lineup, const GPtrArray *streams, guint place, guint n_places, GError **error)
{
  const CliCast *cast = add_cast (lineup, streams, error);

  if (cast == NULL || !check_pairs (cast, TRUE, error))
    return NULL;

  guint n_performers = count_performers (cast);

  if (n_performers > 1 && n_performers != n_places) {
    fail_as_crowded (cast, error);
    return NULL;
  }

  GPtrArray *played = g_ptr_array_new ();

  if (n_performers > 0)
    g_ptr_array_add (played, add_vmc_performer (lineup, cast, n_performers > 1 ? place : 0));
  add_the_rest (played, streams, cast);
  return played;
}

/* @value is NULL if the option is not given. */
static gboolean
check_option (const CliLineup *lineup, const char *option, const char *value, GError **error)
{
  const char *reason = lineup->retargeting.character != NULL
      ? "no body or face is shown, or sent by a protocol that has a skeleton"
      : "it goes with --character, or with a humanoid that is sent as VMC";

  for (guint i = 0; lineup->casts != NULL && i < lineup->casts->len && reason != NULL; i++) {
    const CliCast *cast = g_ptr_array_index (lineup->casts, i);

    if (count_performers (cast) > 0)
      reason = cli_cast_why_ignored (cast, &lineup->retargeting, option);
  }
  return value == NULL || reason == NULL ||
      cli_usage_error (error, "--%s %s has no effect: %s", option, value, reason);
}

gboolean
cli_lineup_check_options (const CliLineup *lineup, GError **error)
{
  const CliRetargeting *how = &lineup->retargeting;

  return check_option (lineup, "character", how->character_path, error) &&
      check_option (lineup, "bone-map", how->bone_map_path, error) &&
      check_option (lineup, "feet", how->feet, error) &&
      check_option (lineup, "head", how->head, error);
}
