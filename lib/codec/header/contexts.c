#include "codec/header/contexts.h"

#include <string.h>

/* Letters of the transcript, by what their values are. */
#define NAMES "nbm"
#define STRINGS "hnibagoqm"
#define FLOATS "trsz"

/* A name is the same on either side without these, whether it says Left, left, L or l. */
#define SIDE_LETTERS "leftrigh"

enum {
  CLASS_LETTER,
  CLASS_OTHER,
  CLASS_STRING,
  CLASS_STRING_START,
  CLASS_FLOAT,
  CLASS_FLOAT_START
};

static gboolean
is_among (guint8 byte, const char *set)
{
  return byte != '\0' && strchr (set, byte) != NULL;
}

static guint32
hash (guint32 state, guint32 value)
{
  guint32 product = (state ^ value) * 0x9e3779b1U;

  return product ^ product >> 15;
}

void
plug_text_place_get_contexts (
    const PlugTextPlace *place, const GString *text, guint32 contexts[PLUG_N_CONTEXTS])
{
  guint32 field = place->letter + 256U * !place->in_value;
  guint32 column = field + 512 * place->column;
  guint32 stage = place->length > 0 ? 2 : (guint32) place->has_sign;
  guint32 word = hash (place->word, stage);
  guint32 recent = (guint32) place->recent;
  guint32 above = place->in_value ? (guint8) text->str[place->above] : 0;
  gboolean is_name = place->in_value && is_among (place->letter, NAMES);

  /* From the most telling to the least, since candidates are tried in this order. */
  const guint32 parts[PLUG_N_CONTEXTS][3] = {
    { place->last_line, place->line, 0 },
    /* What followed the same name on the other side. */
    { place->name, column, is_name ? hash (place->stem, recent & 0xff) : word },
    { recent, place->recent >> 32 & 0xff, 0 },
    { column, word, 0 },
    { field, above, stage * 2 + (guint32) place->differs },
    { recent & 0xffffff, 0, 0 },
    { recent & 0xffff, 0, 0 },
    { field, recent & 0xff, 0 },
    /* How long numbers are. */
    { column, place->fraction, place->fraction > 0 ? 0 : place->length + stage },
    { plug_text_place_get_class (place), 0, 0 },
  };

  for (guint i = 0; i < PLUG_N_CONTEXTS; i++)
    contexts[i] = hash (hash (hash (hash (0, i + 1), parts[i][0]), parts[i][1]), parts[i][2]);
}

guint
plug_text_place_get_class (const PlugTextPlace *place)
{
  if (!place->in_value)
    return CLASS_LETTER;
  if (is_among (place->letter, STRINGS))
    return place->length > 0 ? CLASS_STRING : CLASS_STRING_START;
  if (is_among (place->letter, FLOATS))
    return place->length > 0 ? CLASS_FLOAT : CLASS_FLOAT_START;
  return CLASS_OTHER;
}

static void
clear_word (PlugTextPlace *place, guint column)
{
  place->column = column;
  place->word = place->length = place->fraction = 0;
  place->has_sign = place->differs = FALSE;
}

static void
begin_word (PlugTextPlace *place, guint column, const GString *text)
{
  clear_word (place, column);
  place->above = place->word_starts[place->letter][column];
  place->word_starts[place->letter][column] = (guint16) text->len;
}

static void
extend_word (PlugTextPlace *place, guint8 byte, const GString *text)
{
  /* Signs are passed over, so that a number is like its mirror image. */
  if (place->length == 0 && text->str[place->above] == '-')
    place->above++;
  if (place->length == 0 && byte == '-') {
    place->has_sign = TRUE;
    return;
  }

  guint8 above = (guint8) text->str[place->above];

  place->differs |= byte != above;
  place->above += !is_among (above, " ,\n");
  place->word = hash (place->word, byte);
  place->length++;
  place->fraction += place->fraction > 0 || byte == '.';
}

static void
end_line (PlugTextPlace *place)
{
  if (is_among (place->letter, NAMES))
    place->name = place->stem;
  place->last_line = place->line;
  place->line = place->stem = 0;
  place->in_value = FALSE;
  clear_word (place, 0);
}

void
plug_text_place_advance (PlugTextPlace *place, const GString *text)
{
  guint8 byte = (guint8) text->str[text->len - 1];

  place->recent = place->recent << 8 | byte;
  place->line = hash (place->line, byte);
  if (!place->in_value) {
    /* A capital opens a message, so another letter follows it. */
    place->letter = byte;
    place->in_value = g_ascii_islower (byte);
    if (place->in_value)
      begin_word (place, 0, text);
    return;
  }

  if (!is_among (g_ascii_tolower ((char) byte), SIDE_LETTERS))
    place->stem = hash (place->stem, byte);
  if (byte == '\n')
    end_line (place);
  else if (byte == ' ' || byte == ',')
    begin_word (place, byte == ',' ? 0 : (place->column + 1) % PLUG_N_COLUMNS, text);
  else
    extend_word (place, byte, text);
}
