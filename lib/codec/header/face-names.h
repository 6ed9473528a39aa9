/* The values of Live Link Face, for the dictionaries that compress headers in files and in
 * datagrams. Those are part of the formats, so unlike the list in rig/ this can never change. */
#pragma once

/* Ends with NULL. */
extern const char *const plug_frozen_face_names[];
