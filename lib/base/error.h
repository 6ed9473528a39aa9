#pragma once

#include <plug/error.h>

/* Sets @error in the PLUG_ERROR domain. */
void plug_set_error (GError **error, PlugError code, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* The same as an expression that is FALSE or NULL, for `return plug_fail (...)`. They are macros so
 * that compilers and analysers see the value. */
#define plug_fail(error, code, ...) (plug_set_error (error, code, __VA_ARGS__), FALSE)
#define plug_fail_null(error, code, ...) (plug_set_error (error, code, __VA_ARGS__), NULL)

/* Moves *@failure, if it is set, to @error. Returns whether all is well. */
static inline gboolean
plug_pass_error (GError **error, GError **failure)
{
  if (*failure == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (failure));
  return FALSE;
}
