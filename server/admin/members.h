/* The fleet's members and their rooms, for HTTP and for the console. */
#pragma once

#include "admin/api.h"

typedef struct ls_member_list {
    const char *error; /* or NULL */
    ls_bytes json;     /* an array, which is empty on a lone daemon */
    ls_bytes text;
} ls_member_list;

/* Calls back from the loop. */
void ls_admin_list_members(ls_daemon *daemon,
                           void (*done)(void *context, const ls_member_list *list), void *context);

void ls_get_members(const ls_api_call *call);
