#pragma once

#include <plug/error.h>

/* Sets @error in the PLUG_ERROR domain. */
void plug_set_error (GError **error, PlugError code, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* The same as an expression that is FALSE, for `return plug_fail (...)`. It is a macro so that
 * compilers and analysers see the value. */
#define plug_fail(error, code, ...) (plug_set_error (error, code, __VA_ARGS__), FALSE)
