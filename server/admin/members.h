/* The route that shows the fleet. */
#pragma once

#include "admin/api.h"

void ls_get_members(const ls_api_call *call);
