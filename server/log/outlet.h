/* Output that never makes its writer wait. A pipe that no one reads, or a terminal on hold, stops
 * only the outlet's own thread; what then passes the bound is dropped. */
#pragma once

#include "base/bytes.h"

enum { LS_OUTLET_MAX_WAITING_BYTES = 4 << 20 };

typedef struct ls_outlet ls_outlet;

ls_outlet *ls_outlet_open(int descriptor);
/* Takes all of `text`, or none and gives false. */
bool ls_outlet_write(ls_outlet *outlet, ls_bytes text);
/* Waits up to two seconds for what is left to be written. Accepts NULL. */
void ls_outlet_close(ls_outlet *outlet);
