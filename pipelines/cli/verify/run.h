/* Carries out a check: of the entry itself, and then against its sources. */
#pragma once

#include "verify/check.h"

void cli_check_run (CliCheck *check);
