#include "formats/bvh/hierarchy.h"

#include "base/error.h"
#include "base/limits.h"
#include "formats/number.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Up to this many lines of titles and comments may stand above HIERARCHY. */
#define MAX_TITLE_LINES 100

typedef struct {
  const char *text;
  gsize length;
} Word;

void
plug_bvh_hierarchy_note_comma (PlugBvhHierarchy *hierarchy)
{
  if (!hierarchy->met_comma)
    plug_reader_warn (hierarchy->reader,
        "line %" G_GUINT64_FORMAT ": commas in numbers are read as decimal points",
        hierarchy->reader->line);
  hierarchy->met_comma = TRUE;
}

/* A brace is a word of its own. The length is 0 at the end of the line. */
static Word
next_word (const char **at)
{
  Word word = { plug_bvh_skip_spaces (*at), 0 };

  word.length = *word.text == '{' || *word.text == '}' ? 1 : strcspn (word.text, " \t\v\f{}");
  *at = word.text + word.length;
  return word;
}

/* A name may have spaces in it. It ends with its line, or at a brace that stands apart from what
 * follows. */
static Word
next_name (const char **at)
{
  const char *start = plug_bvh_skip_spaces (*at);
  const char *end = start;

  while (*end != '\0' &&
      !(*end == '{' &&
          (end == start || end[1] == '\0' || plug_bvh_is_space (end[1]) ||
              g_ascii_strncasecmp (end + 1, "OFFSET", strlen ("OFFSET")) == 0)))
    end++;
  *at = end;
  while (end > start && plug_bvh_is_space (end[-1]))
    end--;
  return (Word){ start, (gsize) (end - start) };
}

static gboolean
is (Word word, const char *keyword)
{
  return word.length == strlen (keyword) &&
      g_ascii_strncasecmp (word.text, keyword, word.length) == 0;
}

static gboolean
unexpected (const PlugBvhHierarchy *hierarchy, Word word, const char *wanted, GError **error)
{
  return plug_reader_fail (hierarchy->reader, error, PLUG_ERROR_INVALID, "expected %s, not %s",
      wanted, plug_excerpt (word.text, (gssize) word.length).text);
}

static PlugBvhJoint *
open_joint (const PlugBvhHierarchy *hierarchy)
{
  return &g_array_index (hierarchy->joints, PlugBvhJoint, hierarchy->open_joint);
}

static gboolean
begin_joint (PlugBvhHierarchy *hierarchy, Word name, gboolean is_end_site, GError **error)
{
  PlugReader *reader = hierarchy->reader;

  if (hierarchy->joints->len == PLUG_MAX_NODES)
    return plug_reader_fail (
        reader, error, PLUG_ERROR_LIMIT, "there are more joints than the limit of 100,000");
  if (hierarchy->depth == PLUG_MAX_DEPTH)
    return plug_reader_fail (
        reader, error, PLUG_ERROR_LIMIT, "the hierarchy is deeper than the limit of 4,096");
  if (name.length > PLUG_MAX_NAME_SIZE)
    return plug_reader_fail (
        reader, error, PLUG_ERROR_LIMIT, "the joint's name is longer than the limit of 1 KiB");

  PlugBvhJoint joint = {
    .name = g_strndup (name.text, name.length),
    .parent = hierarchy->open_joint,
    .is_end_site = is_end_site,
  };

  /* An end site is named after its parent, so a name of its own is kept as a comment. */
  if (is_end_site && name.length > 0 && !is (name, "Site")) {
    g_autofree char *note =
        g_strdup_printf ("%s: End %s", open_joint (hierarchy)->name, joint.name);

    plug_notes_add (hierarchy->notes, reader->line, note);
  }
  if (joint.parent != PLUG_NONE)
    open_joint (hierarchy)->has_children = TRUE;
  hierarchy->open_joint = (int) hierarchy->joints->len;
  hierarchy->depth++;
  hierarchy->expect = PLUG_BVH_EXPECT_BRACE;
  g_array_append_val (hierarchy->joints, joint);
  return TRUE;
}

static gboolean
read_outer_keyword (PlugBvhHierarchy *hierarchy, Word word, const char **at, GError **error)
{
  gboolean has_joints = hierarchy->joints->len > 0;

  if (is (word, "ROOT"))
    return begin_joint (hierarchy, next_name (at), FALSE, error);
  if (is (word, "MOTION") && has_joints)
    hierarchy->expect = PLUG_BVH_EXPECT_NOTHING;
  else if (!is (word, "HIERARCHY"))
    return unexpected (hierarchy, word, has_joints ? "ROOT or MOTION" : "ROOT", error);
  return TRUE;
}

static gboolean
read_inner_keyword (PlugBvhHierarchy *hierarchy, Word word, const char **at, GError **error)
{
  const PlugBvhJoint *joint = open_joint (hierarchy);

  hierarchy->n_read = 0;
  if (is (word, "}")) {
    hierarchy->open_joint = joint->parent;
    hierarchy->depth--;
  } else if (is (word, "OFFSET")) {
    hierarchy->expect = PLUG_BVH_EXPECT_OFFSET;
  } else if (joint->is_end_site) {
    return unexpected (hierarchy, word, "OFFSET or } in an End Site", error);
  } else if (is (word, "CHANNELS")) {
    if (joint->has_children || joint->channels.letters[0] != '\0')
      return unexpected (hierarchy, word, "JOINT, End Site or }", error);
    hierarchy->expect = PLUG_BVH_EXPECT_CHANNEL_COUNT;
  } else if (is (word, "JOINT") || is (word, "End") || is (word, "EndSite")) {
    return begin_joint (hierarchy, next_name (at), !is (word, "JOINT"), error);
  } else if (is (word, "MOTION") || is (word, "ROOT")) {
    return plug_reader_fail (hierarchy->reader, error, PLUG_ERROR_INVALID,
        "the joint %s has no closing brace", plug_excerpt (joint->name, -1).text);
  } else {
    return unexpected (hierarchy, word, "OFFSET, CHANNELS, JOINT, End Site or }", error);
  }
  return TRUE;
}

static gboolean
read_offset (PlugBvhHierarchy *hierarchy, Word word, GError **error)
{
  double *value = &open_joint (hierarchy)->offset[hierarchy->n_read];
  char mark;

  if (plug_parse_double (word.text, TRUE, value, &mark) != word.text + word.length ||
      !(fabs (*value) <= FLT_MAX))
    return unexpected (hierarchy, word, "the three numbers of an OFFSET", error);
  if (mark == ',')
    plug_bvh_hierarchy_note_comma (hierarchy);
  if (++hierarchy->n_read == 3)
    hierarchy->expect = PLUG_BVH_EXPECT_KEYWORD;
  return TRUE;
}

static gboolean
read_channel_count (PlugBvhHierarchy *hierarchy, Word word, GError **error)
{
  if (word.length != 1 || !g_ascii_isdigit (*word.text))
    return unexpected (hierarchy, word, "a number of channels from 0 to 9", error);
  hierarchy->n_wanted = (guint) g_ascii_digit_value (*word.text);
  hierarchy->n_channels += hierarchy->n_wanted;
  hierarchy->expect = hierarchy->n_wanted > 0 ? PLUG_BVH_EXPECT_CHANNEL : PLUG_BVH_EXPECT_KEYWORD;
  return TRUE;
}

static gboolean
read_channel (PlugBvhHierarchy *hierarchy, Word word, GError **error)
{
  char *letters = open_joint (hierarchy)->channels.letters;
  char letter = plug_bvh_channel_from_word (word.text, word.length);

  if (letter == 0)
    return unexpected (hierarchy, word, "a channel such as Xposition or Zrotation", error);
  letters[hierarchy->n_read++] = letter;
  if (hierarchy->n_read < hierarchy->n_wanted)
    return TRUE;
  if (plug_bvh_channels_repeat (letters))
    plug_reader_warn (hierarchy->reader,
        "line %" G_GUINT64_FORMAT ": a channel comes twice; the motion is kept, but would be "
        "exported on other channels",
        hierarchy->reader->line);
  hierarchy->expect = PLUG_BVH_EXPECT_KEYWORD;
  return TRUE;
}

static gboolean
read_word (PlugBvhHierarchy *hierarchy, Word word, const char **at, GError **error)
{
  switch (hierarchy->expect) {
    case PLUG_BVH_EXPECT_KEYWORD:
      return hierarchy->open_joint == PLUG_NONE ? read_outer_keyword (hierarchy, word, at, error)
                                                : read_inner_keyword (hierarchy, word, at, error);
    case PLUG_BVH_EXPECT_BRACE:
      hierarchy->expect = PLUG_BVH_EXPECT_KEYWORD;
      return is (word, "{") || unexpected (hierarchy, word, "{", error);
    case PLUG_BVH_EXPECT_OFFSET:
      return read_offset (hierarchy, word, error);
    case PLUG_BVH_EXPECT_CHANNEL_COUNT:
      return read_channel_count (hierarchy, word, error);
    case PLUG_BVH_EXPECT_CHANNEL:
      return read_channel (hierarchy, word, error);
    default:
      return unexpected (hierarchy, word, "a new line after MOTION", error);
  }
}

static gboolean
opens_hierarchy (const char *line)
{
  if (!is (next_word (&line), "HIERARCHY"))
    return FALSE;

  Word next = next_word (&line);

  return next.length == 0 || is (next, "ROOT");
}

gboolean
plug_bvh_hierarchy_read_line (PlugBvhHierarchy *hierarchy, const char *line, GError **error)
{
  if (hierarchy->expect == PLUG_BVH_EXPECT_HIERARCHY) {
    if (!opens_hierarchy (line)) {
      plug_notes_add (hierarchy->notes, hierarchy->reader->line, line);
      return hierarchy->reader->line <= MAX_TITLE_LINES ||
          plug_fail (error, PLUG_ERROR_INVALID,
              "this is not a BVH file: none of its first %d lines is HIERARCHY", MAX_TITLE_LINES);
    }
    hierarchy->expect = PLUG_BVH_EXPECT_KEYWORD;
  }

  for (Word word = next_word (&line); word.length > 0; word = next_word (&line)) {
    if (!read_word (hierarchy, word, &line, error))
      return FALSE;
  }
  return TRUE;
}
