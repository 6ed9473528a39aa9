/* Reading the headers of an audio file, which may claim to lie anywhere. */
#pragma once

#include "plm/input.h"

#include <string.h>

/* Copies @size bytes from @offset. What is past the end, or cannot be read, is zeros. */
static inline void
plug_peek (const PlugPlmInput *input, guint64 offset, void *out, gsize size)
{
  memset (out, 0, size);
  if (offset < input->size)
    plug_plm_input_read_all (input, offset, out, MIN (size, input->size - offset), NULL);
}

/* The same in new memory, with one more zero at the end. */
static inline guint8 *
plug_peek_dup (const PlugPlmInput *input, guint64 offset, gsize size)
{
  guint8 *bytes = g_malloc0 (size + 1);

  plug_peek (input, offset, bytes, size);
  return bytes;
}
