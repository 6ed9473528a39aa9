/* Follows a transcript byte by byte, and names the contexts in which the next byte is predicted. */
#pragma once

#include <glib.h>

#define PLUG_N_CONTEXTS 10
#define PLUG_N_TEXT_CLASSES 6
#define PLUG_N_COLUMNS 4

/* Start from zeros. A value is made of words, with spaces or commas between them. */
typedef struct {
  guint8 letter;     /* the last that named a field */
  gboolean in_value; /* as opposed to the letters before it */
  guint column;      /* which word of the value, counted from the last comma */
  guint32 line;      /* a hash of the line so far */
  guint32 last_line;
  guint32 stem; /* a hash of the value so far, which is the same for the left and the right */
  guint32 name; /* the stem of the last name or key */

  guint32 word;   /* a hash of the word so far, without its sign */
  guint length;   /* of the word, without its sign */
  guint fraction; /* how many bytes from its decimal point on */
  gboolean has_sign;
  guint above;      /* the same place in the last word of this letter and column */
  gboolean differs; /* from that word, so far */

  guint64 recent; /* the last bytes, with the latest lowest */
  guint16 word_starts[256][PLUG_N_COLUMNS];
} PlugTextPlace;

/* @text is all that has been passed, and is shorter than 64 KiB. */
void plug_text_place_get_contexts (
    const PlugTextPlace *place, const GString *text, guint32 contexts[PLUG_N_CONTEXTS]);

/* What kind of byte comes next. Each has its own weights in the model. */
guint plug_text_place_get_class (const PlugTextPlace *place);

/* Steps over the last byte of @text. */
void plug_text_place_advance (PlugTextPlace *place, const GString *text);
