/* GUIDs as text, which take half the room as bytes. */
#pragma once

#include "base/wire.h"

#define PLUG_GUID_SIZE 16
#define PLUG_GUID_MAX_TEXT_SIZE 36

/* A spelling is a sum of these. */
enum {
  PLUG_GUID_UPPER_CASE = 1,
  PLUG_GUID_DASHED = 2,
  PLUG_GUID_N_SPELLINGS = 4
};

/* Returns the size of @text, which is not terminated. */
gsize plug_guid_spell (const guint8 *guid, guint spelling, guint8 *text);

/* FALSE unless plug_guid_spell() would give @text back. */
gboolean plug_guid_parse (PlugCursor text, guint8 *guid, guint *spelling);
