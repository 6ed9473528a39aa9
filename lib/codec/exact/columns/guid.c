#include "codec/exact/columns/guid.h"

gsize
plug_guid_spell (const guint8 *guid, guint spelling, guint8 *text)
{
  const char *digits = spelling & PLUG_GUID_UPPER_CASE ? "0123456789ABCDEF" : "0123456789abcdef";
  gsize size = 0;

  for (guint i = 0; i < PLUG_GUID_SIZE; i++) {
    if (spelling & PLUG_GUID_DASHED && (i == 4 || i == 6 || i == 8 || i == 10))
      text[size++] = '-';
    text[size++] = digits[guid[i] >> 4];
    text[size++] = digits[guid[i] & 15];
  }
  return size;
}

gboolean
plug_guid_parse (PlugCursor text, guint8 *guid, guint *spelling)
{
  gsize size = plug_cursor_left (&text);
  guint8 spelt[PLUG_GUID_MAX_TEXT_SIZE];
  guint n_digits = 0;

  if (size > PLUG_GUID_MAX_TEXT_SIZE)
    return FALSE;
  memset (guid, 0, PLUG_GUID_SIZE);
  *spelling = size == PLUG_GUID_MAX_TEXT_SIZE ? PLUG_GUID_DASHED : 0;
  for (gsize i = 0; i < size && n_digits < 2 * PLUG_GUID_SIZE; i++) {
    if (g_ascii_isupper (text.at[i]))
      *spelling |= PLUG_GUID_UPPER_CASE;
    if (g_ascii_isxdigit (text.at[i])) {
      guid[n_digits / 2] = guid[n_digits / 2] << 4 | g_ascii_xdigit_value ((char) text.at[i]);
      n_digits++;
    }
  }
  return plug_guid_spell (guid, *spelling, spelt) == size && memcmp (spelt, text.at, size) == 0;
}
