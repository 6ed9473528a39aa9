#include "formats/gltf/read/scalars.h"

#include "base/containers.h"
#include "base/unique-name.h"
#include "formats/reader.h"
#include "model/origin.h"

#include <math.h>
#include <string.h>

/* Copies of a curve have like numbers of keys. This also bounds the work of comparing them. */
#define MAX_KEY_RATIO 64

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

/* How far @other is from the keys of @track. */
static double
measure_from_keys (const PlugTrack *track, PlugTrack other)
{
  double most = 0;
  float value;

  for (guint key = 0; key < track->n_keys; key++) {
    plug_track_evaluate (&other, track->times[key], &value);
    most = MAX (most, fabs ((double) value - *plug_track_get_value (track, key)));
  }
  return most;
}

/* Straight lines are furthest apart at a key. Other curves count as different. */
static double
measure_difference (const PlugTrack *track, const PlugTrack *keeper)
{
  if (track->interpolation != PLUG_TRACK_LINEAR || keeper->interpolation != PLUG_TRACK_LINEAR ||
      keeper->n_keys / MAX_KEY_RATIO > track->n_keys)
    return INFINITY;
  return fmax (measure_from_keys (track, *keeper), measure_from_keys (keeper, *track));
}

/* Also marks those that nearly repeat the keeper of their name, and returns how nearly. */
static double
mark_near_repeats (const GArray *tracks, GHashTable *keepers, gboolean *is_repeat)
{
  double most = 0;

  PLUG_FOR_ELEMENTS (const PlugTrack, track, tracks) {
    const Scalar *keeper = track->kind == PLUG_KIND_SCALAR && !is_repeat[track_index]
        ? g_hash_table_lookup (keepers, track->name)
        : NULL;
    double difference = keeper != NULL && keeper->track != track
        ? measure_difference (track, keeper->track)
        : INFINITY;

    if (difference <= PLUG_SAME_WEIGHT) {
      is_repeat[track_index] = TRUE;
      most = MAX (most, difference);
    }
  }
  return most;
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

  plug_header_allow_rounding (
      header, (PlugBound){ .tolerance = mark_near_repeats (tracks, keepers, is_repeat) });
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
