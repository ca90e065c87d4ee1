/* The routes for what ended matches have left. */
#pragma once

#include "admin/api.h"

void ls_get_results(const ls_api_call *call);
void ls_get_result(const ls_api_call *call);
void ls_get_replay(const ls_api_call *call);
