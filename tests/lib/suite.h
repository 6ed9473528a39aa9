/* What every test of the library shares. */
#pragma once

#include "model/header.h"

#include <check.h>

/* Each test program defines this. */
void add_tests (TCase *tests);

/* Seals @header, which must be valid, and returns it. */
PlugHeader *sealed (PlugHeader *header);

/* Checks that @error is set, with @code and with @words somewhere in its message. */
void assert_error (const GError *error, PlugError code, const char *words);
