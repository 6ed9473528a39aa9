/* The channels of two well-known rigs: the Live Link Face app's face and the 20-bone avatar. */
#pragma once

#include <glib.h>

#define PLUG_FACE_N_VALUES 61
#define PLUG_FACE_N_WEIGHTS 52 /* these come first; the rest are angles of the head and eyes */

/* The headings of the app's CSV takes, in order. Its datagrams keep the same order. Ends in NULL.
 */
extern const char *const plug_face_names[PLUG_FACE_N_VALUES + 1];

/* The index of a name in any letter case, or -1. */
int plug_face_find (const char *name);

/* Other tools give the opposite names to JawRight and JawLeft, and to MouthRight and MouthLeft.
 * Returns the index of the other of such a pair, and any other @index as it is. */
guint plug_face_swap_left_right (guint index);

#define PLUG_AVATAR_N_BONES 20

typedef struct {
  const char *name;
  int parent; /* an earlier bone, or -1 for the root of the avatar */
} PlugBone;

/* In the order of the fixed avatar packet. Names and parents are those of Mixamo's rig. */
extern const PlugBone plug_avatar_bones[PLUG_AVATAR_N_BONES];
