#include "formats/bvh/anchors.h"

#include "base/containers.h"
#include "base/units.h"
#include "formats/bvh/euler.h"
#include "formats/number.h"
#include "model/resample.h"
#include "model/source-angles.h"

#include <string.h>

/* The anchors in one header. It must stay small, since it is sent over networks and repeated. */
#define MAX_TEXT_SIZE (32 << 10)
#define MAX_NUMBER 1e9 /* of degrees, or of rows */

/* Within this many degrees of gimbal lock, a codec's error can move the angles to another branch.
 */
#define NEAR_LOCK 10

/* No codec turns a joint by this many degrees, so an anchor that is further off is stale. */
#define MAX_MISFIT 30

typedef struct {
  gint64 time; /* nanoseconds from the start of the take */
  double degrees[3];
} Anchor;

typedef struct {
  guint node;
  guint n_axes;
  guint columns[3];
  double previous[3];
  double anchor[3];
  guint64 anchor_row;
  GString *text; /* the anchors for the next header, or NULL before the first */
} Joint;

struct _PlugBvhAnchorFinder {
  GArray *joints; /* those that turn */
  guint64 n_rows;
  gsize n_new_bytes;
};

static void
clear_joint (gpointer data)
{
  Joint *joint = data;

  if (joint->text != NULL)
    g_string_free (joint->text, TRUE);
}

PlugBvhAnchorFinder *
plug_bvh_anchor_finder_new (const GArray *joints, guint64 first_row)
{
  PlugBvhAnchorFinder *finder = g_new0 (PlugBvhAnchorFinder, 1);

  finder->n_rows = first_row;
  finder->joints = plug_array_new (sizeof (Joint), clear_joint);
  for (guint i = 0, column = 0; i < joints->len; i++) {
    const char *letters = g_array_index (joints, PlugBvhJoint, i).channels.letters;
    gboolean repeats = plug_bvh_channels_repeat (letters);
    Joint joint = { .node = i };

    for (; *letters != '\0'; letters++, column++) {
      if (!repeats && strchr (PLUG_BVH_ROTATIONS, *letters) != NULL)
        joint.columns[joint.n_axes++] = column;
    }
    if (joint.n_axes > 0)
      g_array_append_val (finder->joints, joint);
  }
  return finder;
}

void
plug_bvh_anchor_finder_free (PlugBvhAnchorFinder *finder)
{
  g_array_unref (finder->joints);
  g_free (finder);
}

static void
append_anchor (Joint *joint, guint64 n_rows_since_last)
{
  if (joint->text->len > 0)
    g_string_append_c (joint->text, ',');
  plug_append_fixed (joint->text, (gint64) n_rows_since_last, 0);
  for (guint i = 0; i < joint->n_axes; i++) {
    g_string_append_c (joint->text, ' ');
    plug_append_fixed (joint->text, (gint64) joint->anchor[i], 0);
  }
}

/* Before a joint's first anchor, a writer picks the angles nearest to the previous frame's, or to
 * zero if the stream was trimmed to start here. An anchor is needed unless both pick the file's. */
static gboolean
needs_anchor (const Joint *joint, const double *degrees)
{
  if (!plug_euler_is_nearest (joint->n_axes, degrees, joint->anchor))
    return TRUE;
  return joint->text == NULL &&
      (!plug_euler_is_nearest (joint->n_axes, degrees, joint->previous) ||
          (joint->n_axes == 3 && fabs (degrees[1]) > 90 - NEAR_LOCK));
}

/* The usual case, which is quick to see: three angles are close to the anchor and to the last
 * row's, and far from gimbal lock. */
static gboolean
follow_calm_joint (Joint *joint, const double *row)
{
  PlugVec degrees = { row[joint->columns[0]], row[joint->columns[1]], row[joint->columns[2]] };
  PlugVec from_anchor = { degrees.x - joint->anchor[0], degrees.y - joint->anchor[1],
    degrees.z - joint->anchor[2] };
  PlugVec step = { degrees.x - joint->previous[0], degrees.y - joint->previous[1],
    degrees.z - joint->previous[2] };
  gboolean is_calm =
      plug_vec_dot (from_anchor, from_anchor) < PLUG_EULER_CLOSE * PLUG_EULER_CLOSE &&
      (joint->text != NULL ||
          (plug_vec_dot (step, step) < PLUG_EULER_CLOSE * PLUG_EULER_CLOSE &&
              fabs (degrees.y) <= 90 - NEAR_LOCK));

  if (is_calm) {
    joint->previous[0] = degrees.x;
    joint->previous[1] = degrees.y;
    joint->previous[2] = degrees.z;
  }
  return is_calm;
}

static void
follow_joint (PlugBvhAnchorFinder *finder, Joint *joint, const double *row)
{
  double degrees[3] = { 0 };

  for (guint i = 0; i < joint->n_axes; i++) {
    degrees[i] = row[joint->columns[i]];
    if (!(fabs (degrees[i]) < MAX_NUMBER))
      return;
  }
  if (needs_anchor (joint, degrees)) {
    if (joint->text == NULL)
      joint->text = g_string_new (NULL);

    gsize length = joint->text->len;

    for (guint i = 0; i < joint->n_axes; i++)
      joint->anchor[i] = rint (degrees[i]);
    append_anchor (joint, finder->n_rows - joint->anchor_row);
    joint->anchor_row = finder->n_rows;
    finder->n_new_bytes += joint->text->len - length;
  }
  memcpy (joint->previous, degrees, sizeof degrees);
}

gboolean
plug_bvh_anchor_finder_add (PlugBvhAnchorFinder *finder, const double *row)
{
  PLUG_FOR_ELEMENTS (Joint, joint, finder->joints) {
    if (joint->n_axes < 3 || !follow_calm_joint (joint, row))
      follow_joint (finder, joint, row);
  }
  finder->n_rows++;
  return finder->n_new_bytes < MAX_TEXT_SIZE;
}

static char *
dup_key (const char *label)
{
  return g_strconcat (PLUG_SOURCE_ANGLES "/", label, NULL);
}

PlugHeader *
plug_bvh_anchor_finder_flush (PlugBvhAnchorFinder *finder, const PlugHeader *header)
{
  if (finder->n_new_bytes == 0)
    return NULL;

  PlugHeader *copy = plug_header_copy (header);

  plug_source_rows_store ((PlugSourceRows){ header->rate_n, header->rate_d, 0 }, copy);
  PLUG_FOR_ELEMENTS (Joint, joint, finder->joints) {
    if (joint->text == NULL)
      continue;

    g_autofree char *key = dup_key (header->nodes[joint->node].label);

    /* The next header begins with the anchor that is in force, so that it stands alone. */
    plug_header_set_metadata (copy, key, joint->text->str);
    g_string_truncate (joint->text, 0);
    append_anchor (joint, joint->anchor_row);
  }
  finder->n_new_bytes = 0;
  return copy;
}

/* Reads a number and what follows it. Returns where the next one starts, or NULL. */
static const char *
parse_number (const char *text, char separator, double *number)
{
  text = text != NULL ? plug_parse_double (text, FALSE, number, NULL) : NULL;
  if (text == NULL || !(fabs (*number) <= MAX_NUMBER))
    return NULL;
  return *text == separator ? text + 1 : separator == ',' && *text == '\0' ? text : NULL;
}

static GArray *
parse_anchors (const PlugHeader *header, const char *label, guint n_axes)
{
  g_autofree char *key = dup_key (label);
  const char *text = plug_header_get_metadata (header, key);
  PlugSourceRows rows;

  if (text == NULL || n_axes == 0 || !plug_source_rows_parse (header, &rows))
    return NULL;

  g_autoptr (GArray) anchors = g_array_new (FALSE, FALSE, sizeof (Anchor));

  for (double row = 0, step = 0; *text != '\0'; row += step) {
    Anchor anchor = { 0 };

    text = parse_number (text, ' ', &step);
    for (guint i = 0; i < n_axes; i++)
      text = parse_number (text, i + 1 < n_axes ? ' ' : ',', &anchor.degrees[i]);

    double time = (row + step) * rows.rate_d / rows.rate_n * PLUG_SECOND;

    if (text == NULL || step < 0 || time >= (double) PLUG_MAX_TIME)
      return NULL;
    anchor.time = (gint64) time - rows.trimmed;
    g_array_append_val (anchors, anchor);
  }
  return g_steal_pointer (&anchors);
}

void
plug_bvh_anchors_load (
    PlugBvhAnchors *anchors, const PlugHeader *header, const char *label, const char *axes)
{
  plug_bvh_anchors_clear (anchors);
  anchors->list = parse_anchors (header, label, (guint) strlen (axes));
  anchors->axes = axes;
  anchors->n_passed = 0;
}

void
plug_bvh_anchors_clear (PlugBvhAnchors *anchors)
{
  g_clear_pointer (&anchors->list, g_array_unref);
}

static gboolean
fits (const char *axes, const Anchor *anchor, const float rotation[4])
{
  float expected[4];

  plug_euler_to_rotation (axes, anchor->degrees, expected);
  return fabs (plug_quat_dot (plug_quat_load (expected), plug_quat_load (rotation))) >=
      cos (MAX_MISFIT * G_PI / 360);
}

const double *
plug_bvh_anchors_find (PlugBvhAnchors *anchors, gint64 time, const float rotation[4])
{
  for (; anchors->list != NULL && anchors->n_passed < anchors->list->len; anchors->n_passed++) {
    const Anchor *next = &g_array_index (anchors->list, Anchor, anchors->n_passed);

    if (next->time > time + PLUG_RESAMPLE_SNAP)
      break;
    anchors->are_stale |=
        next->time >= time - PLUG_RESAMPLE_SNAP && !fits (anchors->axes, next, rotation);
  }
  if (anchors->list == NULL || anchors->n_passed == 0 || anchors->are_stale)
    return NULL;
  return g_array_index (anchors->list, Anchor, anchors->n_passed - 1).degrees;
}
