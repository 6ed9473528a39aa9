#include "suite.h"

#include <string.h>

PlugHeader *
sealed (PlugHeader *header)
{
  g_autoptr (GError) error = NULL;

  if (!plug_header_seal (header, &error))
    ck_abort_msg ("%s", error->message);
  return header;
}

void
assert_error (const GError *error, PlugError code, const char *words)
{
  ck_assert_msg (error != NULL, "there is no error about \"%s\"", words);
  ck_assert_msg (strstr (error->message, words), "\"%s\" lacks \"%s\"", error->message, words);
  ck_assert (g_error_matches (error, PLUG_ERROR, (int) code));
}
