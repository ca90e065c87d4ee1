/* What makes a data folder a member of a fleet. These calls block. */
#pragma once

#include "store/folder.h"
#include "store/leases.h"

#define LS_DATABASE_URL_VARIABLE "LOCKSTEP_DATABASE_URL"

/* NULL on a lone daemon. */
const char *ls_database_url(void);
/* Connects to that. The error names the variable. */
ls_sql *ls_fleet_connect(ls_error *error);

/* It is made once and kept in member.key, so a daemon that restarts still holds its rooms. */
bool ls_member_id(const ls_folder *folder, char id[LS_MEMBER_ID_BYTES], ls_error *error);
ls_member_disk ls_member_disk_of(const ls_folder *folder);
/* Whether it was a lone daemon's, and the fleet lacks the last result that that stored. */
bool ls_folder_awaits_import(const ls_folder *folder, ls_sql *fleet);
