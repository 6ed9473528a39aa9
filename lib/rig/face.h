/* Which of ARKit's blend shapes the properties of a stream mean.
 *
 * A shape is an index into plug_face_names, by its true meaning. The Live Link Face app heads two
 * pairs of its values the wrong way round: value 21, MouthRight, is ARKit's mouthLeft, and likewise
 * for the jaw. Streams from the app keep its headings, so a name alone does not give the shape.
 */
#pragma once

#include "model/header.h"

#define PLUG_FACE_N_VALUES 61
#define PLUG_FACE_N_WEIGHTS 52 /* these come first; the rest are angles of the head and eyes */

/* The headings of the app's CSV takes, in order. Its datagrams keep the same order. Ends in
 * NULL. */
extern const char *const plug_face_names[PLUG_FACE_N_VALUES + 1];

/* Other tools give the opposite names to JawRight and JawLeft, and to MouthRight and MouthLeft.
 * Returns the index of the other of such a pair, and any other @index as it is. */
guint plug_face_swap_left_right (guint index);

/* Metadata: "percent" if blend shapes run to 100. */
#define PLUG_FACE_WEIGHTS "weights"
#define PLUG_FACE_PERCENT "percent"

/* Metadata: "livelink" if the names are the app's headings, "arkit" if they mean what they say, or
 * "vmc" if they are also a model's own, to be passed on as spelled. Without it, the header's other
 * contents decide. */
#define PLUG_FACE_NAMING "face-names"
#define PLUG_FACE_NAMING_LIVE_LINK "livelink"
#define PLUG_FACE_NAMING_ARKIT "arkit"
#define PLUG_FACE_NAMING_VMC "vmc"

/* Whether @text spells @name, which is in CamelCase. Letter case and separators do not matter, and
 * a final L or R stands for Left or Right. */
gboolean plug_face_is_spelling (const char *text, const char *name);

/* The index in plug_face_names of the name that @name is a spelling of, or -1. A prefix as in
 * blendShape1.jawOpen is skipped. For the meaning of a property, use the map below. */
int plug_face_find (const char *name);

typedef struct {
  /* The property for each shape, or PLUG_NONE. Of several, the most plainly spelled is taken. */
  int shapes[PLUG_FACE_N_VALUES];
  guint n_found;
  gboolean has_app_headings;
  gboolean keeps_spelling;
} PlugFaceMap;

/* @header need not be sealed. */
PlugFaceMap plug_face_map (const PlugHeader *header);

/* The property, or PLUG_NONE, for value @index of the app's datagram or CSV row. */
static inline int
plug_face_map_app_value (const PlugFaceMap *map, guint index)
{
  return map->shapes[plug_face_swap_left_right (index)];
}

/* The shape that @property means, or PLUG_NONE. */
int plug_face_map_shape (const PlugFaceMap *map, int property);

/* The name by which VMC receivers and the users of glTF know @property: ARKit's if it is a shape,
 * in its own letter case if that is all that differs, and otherwise its own. */
const char *plug_face_map_name (const PlugFaceMap *map, const PlugHeader *header, int property);

/* The value of @property that is a full weight: 100 for a blend shape in percent, or else 1. Divide
 * by it. In a stream in percent, every scalar of no node counts but the head's and eyes' angles. */
float plug_face_full_weight (const PlugHeader *header, int property);

/* Exchanges the names of JawLeft and JawRight, and of MouthLeft and MouthRight, and with them their
 * meanings, in a @header that is not sealed. FALSE if it has none of them. */
gboolean plug_face_swap_sides (PlugHeader *header);
