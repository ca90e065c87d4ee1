/* What keeps a rollback from paying or charging a player twice. A group that can roll back counts
 * what each player is paid and spends in it. A rollback turns all since the last checkpoint into
 * credit, and what comes due again is met from that first: the reward is not paid, the key is not
 * taken. Under rules 1 nothing is counted. */
#pragma once

#include "builtin/sim/state/entity.h"

/* One holder's accounts with one group. Only players have any; `holder` may be NULL. */
typedef struct ls_ledger {
    int32_t group;
    const ls_entity *holder;
} ls_ledger;

void ls_ledgers_plan(ls_sim *sim);

/* Counts an amount as due, and gives how much of it credit does not meet. */
int32_t ls_ledger_enter(ls_sim *sim, ls_ledger ledger, ls_account_kind kind, int32_t id,
                        int32_t amount);
/* Replaces an account with one that has only that credit. */
void ls_ledger_set_credit(ls_sim *sim, ls_ledger ledger, ls_account_kind kind, int32_t id,
                          int32_t credit);
/* The credit that the account would have after a rollback. */
int32_t ls_credit_after_rollback(const ls_account *account);

/* Items are rows of the pack's table. How many are in the bag, or were spent here before a
 * rollback. */
int32_t ls_spendable(const ls_sim *sim, ls_ledger ledger, int32_t item);
/* All of them or none. */
bool ls_spend(ls_sim *sim, ls_ledger ledger, int32_t item, int32_t count);

void ls_ledgers_checkpoint(ls_sim *sim, int32_t group);
void ls_ledgers_roll_back(ls_sim *sim, int32_t group);
void ls_ledgers_clear(ls_sim *sim, int32_t group);
