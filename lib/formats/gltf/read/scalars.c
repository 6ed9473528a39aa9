#include "formats/gltf/read/scalars.h"

#include "base/containers.h"
#include "base/unique-name.h"

#include <string.h>

typedef struct {
  const PlugTrack *track;
  gboolean is_constant;
  double range;
  guint hash;
} Scalar;

void
plug_tracks_add_expressions (GArray *tracks, const GArray *expressions)
{
  g_autoptr (GHashTable) translations = g_hash_table_new (NULL, NULL);
  gpointer index;

  PLUG_FOR_ELEMENTS (const PlugTrack, track, tracks) {
    if (track->kind == PLUG_KIND_TRANSLATION)
      g_hash_table_insert (
          translations, GINT_TO_POINTER (track->node), GUINT_TO_POINTER (track_index));
  }
  PLUG_FOR_ELEMENTS (const PlugExpressionNode, expression, expressions) {
    if (!g_hash_table_lookup_extended (
            translations, GINT_TO_POINTER (expression->node), NULL, &index))
      continue;

    PlugTrack weight = g_array_index (tracks, PlugTrack, GPOINTER_TO_UINT (index));

    weight.kind = PLUG_KIND_SCALAR;
    weight.name = expression->name;
    g_array_append_val (tracks, weight);
  }
}

static gsize
count_elements (const PlugTrack *track)
{
  return (gsize) track->n_keys * (track->interpolation == PLUG_TRACK_CUBIC ? 3 : 1);
}

static guint
add_to_hash (guint hash, float value)
{
  guint32 bits = 0;

  /* -0 equals 0, so it must hash alike. */
  if (value != 0)
    memcpy (&bits, &value, sizeof bits);
  return hash * 31 + bits;
}

static Scalar
describe (const PlugTrack *track)
{
  float low = *plug_track_get_value (track, 0);
  float high = low;
  Scalar scalar = { track, plug_track_is_constant (track),
    .hash = add_to_hash (g_str_hash (track->name), low) };

  if (scalar.is_constant)
    return scalar;
  for (guint key = 0; key < track->n_keys; key++) {
    low = MIN (low, *plug_track_get_value (track, key));
    high = MAX (high, *plug_track_get_value (track, key));
    scalar.hash = add_to_hash (scalar.hash, track->times[key]);
  }
  for (gsize i = 0; i < count_elements (track); i++)
    scalar.hash = add_to_hash (scalar.hash, track->elements[i * track->stride]);
  scalar.range = (double) high - low;
  return scalar;
}

static guint
hash_scalar (gconstpointer scalar)
{
  return ((const Scalar *) scalar)->hash;
}

static gboolean
are_same_scalar (gconstpointer first, gconstpointer second)
{
  const PlugTrack *a = ((const Scalar *) first)->track;
  const PlugTrack *b = ((const Scalar *) second)->track;

  if (!g_str_equal (a->name, b->name))
    return FALSE;
  if (((const Scalar *) first)->is_constant && ((const Scalar *) second)->is_constant)
    return *plug_track_get_value (a, 0) == *plug_track_get_value (b, 0);
  if (a->interpolation != b->interpolation || a->n_keys != b->n_keys ||
      memcmp (a->times, b->times, a->n_keys * sizeof (float)) != 0)
    return FALSE;
  for (gsize i = 0; i < count_elements (a); i++) {
    if (a->elements[i * a->stride] != b->elements[i * b->stride])
      return FALSE;
  }
  return TRUE;
}

/* Marks in @is_repeat the tracks that say nothing new. Returns the Scalar that keeps each name. */
static GHashTable *
compare_namesakes (const GArray *tracks, Scalar *scalars, gboolean *is_repeat)
{
  g_autoptr (GHashTable) distinct = g_hash_table_new (hash_scalar, are_same_scalar);
  GHashTable *keepers = g_hash_table_new (g_str_hash, g_str_equal);

  PLUG_FOR_ELEMENTS (const PlugTrack, track, tracks) {
    if (track->kind != PLUG_KIND_SCALAR || *track->name == '\0')
      continue;

    Scalar *scalar = &scalars[track_index];
    const Scalar *keeper = g_hash_table_lookup (keepers, track->name);

    *scalar = describe (track);
    is_repeat[track_index] = !g_hash_table_add (distinct, scalar);
    if (keeper == NULL || scalar->range > keeper->range)
      g_hash_table_insert (keepers, (gpointer) track->name, scalar);
  }
  return keepers;
}

static char *
dup_qualified_name (const PlugTrack *track, const PlugHeader *header)
{
  const char *node = header->nodes[track->node].name;

  return *track->name != '\0' ? g_strdup_printf ("%s.%s", node, track->name)
                              : g_strdup_printf ("%s.%u", node, track->target);
}

void
plug_tracks_name_scalars (GArray *tracks, PlugHeader *header)
{
  g_autofree Scalar *scalars = g_new0 (Scalar, tracks->len + 1);
  g_autofree gboolean *is_repeat = g_new0 (gboolean, tracks->len + 1);
  g_autoptr (GHashTable) keepers = compare_namesakes (tracks, scalars, is_repeat);
  g_autoptr (GHashTable) taken = plug_name_set_new ();
  GHashTableIter iter;
  gpointer name;
  guint n_kept = 0;

  g_hash_table_iter_init (&iter, keepers);
  while (g_hash_table_iter_next (&iter, &name, NULL))
    plug_unique_name (taken, name);

  PLUG_FOR_ELEMENTS (PlugTrack, track, tracks) {
    if (is_repeat[track_index])
      continue;
    if (track->kind == PLUG_KIND_SCALAR &&
        g_hash_table_lookup (keepers, track->name) != &scalars[track_index]) {
      g_autofree char *qualified = dup_qualified_name (track, header);

      track->name = plug_header_keep_string (header, plug_unique_name (taken, qualified));
    }
    g_array_index (tracks, PlugTrack, n_kept++) = *track;
  }
  g_array_set_size (tracks, n_kept);
}
