#include "rig/face.h"

#include <string.h>

/* These end a prefix that names a node, a namespace or a group of values. */
#define PATH_SEPARATORS ".:/|"
#define WORD_SEPARATORS "_- "

#define JAW_RIGHT 15
#define MOUTH_RIGHT 21

const char *const plug_face_names[PLUG_FACE_N_VALUES + 1] = { "EyeBlinkLeft", "EyeLookDownLeft",
  "EyeLookInLeft", "EyeLookOutLeft", "EyeLookUpLeft", "EyeSquintLeft", "EyeWideLeft",
  "EyeBlinkRight", "EyeLookDownRight", "EyeLookInRight", "EyeLookOutRight", "EyeLookUpRight",
  "EyeSquintRight", "EyeWideRight", "JawForward", "JawRight", "JawLeft", "JawOpen", "MouthClose",
  "MouthFunnel", "MouthPucker", "MouthRight", "MouthLeft", "MouthSmileLeft", "MouthSmileRight",
  "MouthFrownLeft", "MouthFrownRight", "MouthDimpleLeft", "MouthDimpleRight", "MouthStretchLeft",
  "MouthStretchRight", "MouthRollLower", "MouthRollUpper", "MouthShrugLower", "MouthShrugUpper",
  "MouthPressLeft", "MouthPressRight", "MouthLowerDownLeft", "MouthLowerDownRight",
  "MouthUpperUpLeft", "MouthUpperUpRight", "BrowDownLeft", "BrowDownRight", "BrowInnerUp",
  "BrowOuterUpLeft", "BrowOuterUpRight", "CheekPuff", "CheekSquintLeft", "CheekSquintRight",
  "NoseSneerLeft", "NoseSneerRight", "TongueOut", "HeadYaw", "HeadPitch", "HeadRoll", "LeftEyeYaw",
  "LeftEyePitch", "LeftEyeRoll", "RightEyeYaw", "RightEyePitch", "RightEyeRoll", NULL };

guint
plug_face_swap_left_right (guint index)
{
  if (index == JAW_RIGHT || index == MOUTH_RIGHT)
    return index + 1;
  return index == JAW_RIGHT + 1 || index == MOUTH_RIGHT + 1 ? index - 1 : index;
}

/* How far a spelling is from ARKit's. */
typedef enum {
  SPELLING_PLAIN, /* the same, apart from letter case */
  SPELLING_LOOSE,
  SPELLING_PREFIXED,
} Spelling;

static gboolean
is_separator (char c)
{
  return c != '\0' && strchr (PATH_SEPARATORS WORD_SEPARATORS, c) != NULL;
}

gboolean
plug_face_is_spelling (const char *text, const char *name)
{
  for (; *text != '\0'; text++) {
    if (is_separator (*text))
      continue;
    if (g_ascii_tolower (*text) != g_ascii_tolower (*name))
      return FALSE;
    if (text[1] == '\0' && (g_str_equal (name, "Left") || g_str_equal (name, "Right")))
      return TRUE;
    name++;
  }
  return *name == '\0';
}

static int
find_spelling (const char *name, Spelling *spelling)
{
  for (const char *start = name; *start != '\0'; start++) {
    if (is_separator (*start) || (start > name && !is_separator (start[-1])))
      continue;

    /* A name such as head_yaw is some other tool's angle, in a unit of its own. */
    gboolean may_be_angle = start == name || strchr (PATH_SEPARATORS, start[-1]) != NULL;

    for (int i = 0; i < (may_be_angle ? PLUG_FACE_N_VALUES : PLUG_FACE_N_WEIGHTS); i++) {
      gboolean is_plain = g_ascii_strcasecmp (start, plug_face_names[i]) == 0;

      if (is_plain ||
          (i < PLUG_FACE_N_WEIGHTS && plug_face_is_spelling (start, plug_face_names[i]))) {
        *spelling = start > name ? SPELLING_PREFIXED : is_plain ? SPELLING_PLAIN : SPELLING_LOOSE;
        return i;
      }
    }
  }
  return -1;
}

int
plug_face_find (const char *name)
{
  Spelling spelling;

  return find_spelling (name, &spelling);
}

static gboolean
has_metadata (const PlugHeader *header, const char *key, const char *value)
{
  return g_strcmp0 (plug_header_get_metadata (header, key), value) == 0;
}

/* Whether the names are the app's headings, with two pairs swapped. @named has the property for
 * each of plug_face_names. */
static gboolean
has_app_headings (const PlugHeader *header, const int *named)
{
  if (!has_metadata (header, "csv", "livelink")) {
    /* A take that has been through a plain table still has every heading in its place. */
    for (int i = 0; i < PLUG_FACE_N_VALUES; i++) {
      if (named[i] == PLUG_NONE || named[i] != named[0] + i ||
          !g_str_equal (header->properties[named[i]].name, plug_face_names[i]))
        return FALSE;
    }
    return TRUE;
  }
  /* Other tools that write such tables name these two columns correctly, so left comes first. */
  if (named[MOUTH_RIGHT] != PLUG_NONE && named[MOUTH_RIGHT + 1] != PLUG_NONE)
    return named[MOUTH_RIGHT] < named[MOUTH_RIGHT + 1];
  /* The app always has a count after the timecode. */
  return !has_metadata (header, "csv.count", "");
}

PlugFaceMap
plug_face_map (const PlugHeader *header)
{
  const char *naming = plug_header_get_metadata (header, PLUG_FACE_NAMING);
  Spelling spellings[PLUG_FACE_N_VALUES] = { 0 };
  int named[PLUG_FACE_N_VALUES];
  PlugFaceMap map = { 0 };

  for (guint i = 0; i < PLUG_FACE_N_VALUES; i++)
    named[i] = PLUG_NONE;
  for (guint i = 0; i < header->n_properties; i++) {
    Spelling spelling;
    int index = find_spelling (header->properties[i].name, &spelling);

    if (index < 0 || (named[index] != PLUG_NONE && spellings[index] <= spelling))
      continue;
    map.n_found += named[index] == PLUG_NONE;
    named[index] = (int) i;
    spellings[index] = spelling;
  }

  /* A stream from a VMC sender is named for the protocol. */
  map.keeps_spelling = g_str_equal (naming != NULL ? naming : header->name, PLUG_FACE_NAMING_VMC);
  map.has_app_headings = naming != NULL ? g_str_equal (naming, PLUG_FACE_NAMING_LIVE_LINK)
                                        : !map.keeps_spelling && has_app_headings (header, named);
  for (guint i = 0; i < PLUG_FACE_N_VALUES; i++)
    map.shapes[i] = named[map.has_app_headings ? plug_face_swap_left_right (i) : i];
  return map;
}

int
plug_face_map_shape (const PlugFaceMap *map, int property)
{
  for (int i = 0; i < PLUG_FACE_N_VALUES; i++) {
    if (map->shapes[i] == property)
      return i;
  }
  return PLUG_NONE;
}

const char *
plug_face_map_name (const PlugFaceMap *map, const PlugHeader *header, int property)
{
  const char *own = header->properties[property].name;
  int shape = plug_face_map_shape (map, property);

  if (shape == PLUG_NONE || map->keeps_spelling ||
      g_ascii_strcasecmp (own, plug_face_names[shape]) == 0)
    return own;
  return plug_face_names[shape];
}

float
plug_face_full_weight (const PlugHeader *header, int property)
{
  const PlugProperty *value = &header->properties[property];

  if (plug_kind_is_motion (value->kind) ||
      !has_metadata (header, PLUG_FACE_WEIGHTS, PLUG_FACE_PERCENT))
    return 1;

  int index = plug_face_find (value->name);

  if (index >= 0)
    return index < PLUG_FACE_N_WEIGHTS ? 100 : 1;
  return value->kind == PLUG_KIND_SCALAR && value->node == PLUG_NONE ? 100 : 1;
}

gboolean
plug_face_swap_sides (PlugHeader *header)
{
  PlugFaceMap map = plug_face_map (header);
  gboolean has_any = FALSE;

  for (guint i = 0; i < header->n_properties; i++) {
    int index = plug_face_find (header->properties[i].name);

    if (index >= 0 && plug_face_swap_left_right ((guint) index) != (guint) index) {
      header->properties[i].name = plug_face_names[plug_face_swap_left_right ((guint) index)];
      has_any = TRUE;
    }
  }
  /* The new order of the names must not be taken for another tool's convention. */
  if (has_any && plug_face_map (header).has_app_headings != map.has_app_headings)
    plug_header_set_metadata (header, PLUG_FACE_NAMING,
        map.has_app_headings ? PLUG_FACE_NAMING_LIVE_LINK : PLUG_FACE_NAMING_ARKIT);
  return has_any;
}
